// The steps that turn our flags into clang's. Each does nothing unless its flags ask for it.
#pragma once

#include "request.h"

// Settles `request->device`: DEVICE_NONE if the command has nothing to do with a GPU.
void choose_device(struct request *request);

// It also returns in a child for each such source, with the request for that source alone. Returns
// whether it has made objects, which are removed when the driver exits.
bool compile_host_sources_apart(struct request *request);

// DEVICE_NONE if this machine has no GPU.
enum device gpu_present(void);

void add_profiling_flags(const struct request *request, struct additions *out);
void add_device_flags(struct request *request, struct additions *out);
void add_hint_flags(const struct request *request, struct additions *out);
void add_placement_flags(const struct request *request, struct additions *out);

// CMake tries its HIP compiler without flags, and then asks it where ROCm's CMake package is. With
// Debian's HIP plain clang fails both, so this steps in for those two commands.
void answer_cmake(struct request *request);

// After a link that succeeded.
void report_hints(const struct request *request);
void report_placement(const struct request *request);

// Has the plugin follow the call paths in `file`, which -fgpu-memprof-`flag` named.
void follow_paths(const struct request *request, const char *flag, const char *file,
                  struct additions *out);

void add_llvm_option(struct args *args, const char *option);

// Adds a compiler flag that must not reach the device side of a HIP or CUDA source.
void add_host_flag(const struct request *request, struct args *args, const char *flag);

// Makes sure that stacks have lines, columns and linkage names.
void add_line_tables(const struct request *request, struct additions *out);

// Selects lld for an LTO link. Returns whether this link runs lld.
bool link_with_lld_for_lto(const struct request *request, struct additions *out);

// For a link that has the archive of jemalloc, tcmalloc or mimalloc.
void wrap_static_allocators(const struct request *request, struct additions *out);
