// Finds our own files, relative to the driver, and the toolchain's.
#include "toolchain.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *install_prefix(void) {
  static const char *prefix;
  if (!prefix) {
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
      fail("cannot find my own files: /proc/self/exe: %s; mount /proc", strerror(errno));
    prefix = dirname(dirname(self));
  }
  return prefix;
}

const char *our_file(const char *name) {
  const char *path =
      formatted("%s/" GPU_MEMPROF_LIBDIR "%s%s", install_prefix(), *name ? "/" : "", name);
  if (!file_exists(path))
    fail("%s is missing; install gpu-memprof again, or run tools/bootstrap build", path);
  return path;
}

const char *llvm_tool(const char *name, const char *package) {
  const char *directory = getenv("GPU_MEMPROF_LLVM_BIN");
  const char *path = formatted("%s/%s", directory && *directory ? directory : LLVM_BIN, name);
  if (!file_exists(path))
    fail("%s is missing; install %s-%d, or set GPU_MEMPROF_LLVM_BIN to the bin folder of LLVM %d",
         path, package, LLVM_MAJOR, LLVM_MAJOR);
  return path;
}

void link_our_library(args_t *args, const char *name) {
  ARGS_ADD(args, "-Wl,--push-state,--no-as-needed,-Bdynamic", "-Xlinker", our_file(name),
           "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", our_file(""));
}
