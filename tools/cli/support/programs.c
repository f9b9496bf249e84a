// Finds the programs and libraries that the command needs.
#include "support/programs.h"

#include "support/message.h"

char *find_llvm_tool(const char *name) {
  g_autofree char *ours = g_build_filename(LLVM_BIN_DIR, name, NULL);
  g_autofree char *versioned = g_strconcat(name, "-" LLVM_MAJOR, NULL);
  const char *candidates[] = {ours, versioned, name};
  char *path = NULL;
  for (size_t i = 0; !path && i < G_N_ELEMENTS(candidates); i++)
    path = g_find_program_in_path(candidates[i]);
  return path;
}

char *installed_path(const char *name) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  if (!self)
    fail("cannot read /proc/self/exe to find %s; mount /proc", name);
  g_autofree char *relative = g_build_filename("..", "..", GPU_MEMPROF_LIBDIR, name, NULL);
  return g_canonicalize_filename(relative, self);
}

char *find_installed(const char *name) {
  char *path = installed_path(name);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    fail("%s is missing; build or install gpu-memprof again", path);
  return path;
}
