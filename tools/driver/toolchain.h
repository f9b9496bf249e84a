// Finds our own files and the toolchain's. Whatever is missing ends the driver with the fix.
#pragma once

#include "args.h"

bool file_exists(const char *path);

// Without links, or as given if it does not exist.
const char *absolute_path(const char *path);

// The value of an environment variable; NULL if it is unset or empty.
const char *environment(const char *name);

// The real path of a program, which is looked for in $PATH unless it has a slash. NULL if none.
char *find_program(const char *name);

// The first of `count` folders that holds `file`, or NULL. A folder may be NULL.
const char *first_holding(const char *file, const char *const *folders, size_t count);

// What a header defines `macro` as; "" or 0 if it does not.
const char *defined_text(const char *header, const char *macro);
int defined_number(const char *header, const char *macro);

const char *install_prefix(void);

// A file under lib/gpu-memprof.
const char *our_file(const char *name);

// A program of the LLVM that the plugin was built for; `package` is Debian's name, less the version.
const char *llvm_tool(const char *name, const char *package);

// Links one of our shared libraries, even where the linker sees no use of it.
void link_our_library(struct args *args, const char *name);

// Forks, and returns true in the child. The parent waits, and returns false if the child succeeds.
// If it fails, the parent ends with the same status.
bool go_on_in_child(void);
