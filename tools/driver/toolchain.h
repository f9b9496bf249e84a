// Finds our own files and the toolchain's. Whatever is missing ends the driver with the fix.
#pragma once

#include "args.h"

const char *install_prefix(void);

// A file under lib/gpu-memprof.
const char *our_file(const char *name);

// A program of the LLVM that the plugin was built for; `package` is Debian's name, less the version.
const char *llvm_tool(const char *name, const char *package);

// Links one of our shared libraries, even where the linker sees no use of it.
void link_our_library(args_t *args, const char *name);
