// Finds our own files, relative to the driver, and the toolchain's.
#include "toolchain.h"

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

const char *absolute_path(const char *path) {
  const char *absolute = realpath(path, NULL);
  return absolute ? absolute : path;
}

const char *environment(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

const char *first_holding(const char *file, const char *const *folders, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (folders[i] && file_exists(formatted("%s/%s", folders[i], file)))
      return folders[i];
  return NULL;
}

char *find_program(const char *name) {
  if (strchr(name, '/'))
    return realpath(name, NULL);
  struct args folders = {0};
  args_push_split(&folders, environment("PATH"), ':');
  const char *folder = first_holding(name, folders.items, folders.count);
  return folder ? realpath(formatted("%s/%s", folder, name), NULL) : NULL;
}

const char *defined_text(const char *header, const char *macro) {
  FILE *file = fopen(header, "re");
  if (!file)
    return "";
  const char *start = formatted("#define %s ", macro), *value = NULL;
  char line[256];
  while (!value && fgets(line, sizeof line, file))
    value = after_prefix(line, start);
  fclose(file);
  return value ? formatted("%s", value) : "";
}

int defined_number(const char *header, const char *macro) {
  return (int)strtol(defined_text(header, macro), NULL, 10);
}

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
  const char *directory = environment("GPU_MEMPROF_LLVM_BIN");
  const char *path = formatted("%s/%s", directory ? directory : LLVM_BIN, name);
  if (!file_exists(path))
    fail("%s is missing; install %s-%d, or set GPU_MEMPROF_LLVM_BIN to the bin folder of LLVM %d",
         path, package, LLVM_MAJOR, LLVM_MAJOR);
  return path;
}

void link_our_library(struct args *args, const char *name) {
  ARGS_ADD(args, "-Wl,--push-state,--no-as-needed,-Bdynamic", "-Xlinker", our_file(name),
           "-Wl,--pop-state", "-Xlinker", "-rpath", "-Xlinker", our_file(""));
}

bool go_on_in_child(void) {
  int status;
  signal(SIGCHLD, SIG_DFL);
  pid_t child = fork();
  if (child == 0)
    return true;
  if (child < 0 || waitpid(child, &status, 0) < 0)
    fail("cannot run clang: %s", strerror(errno));
  if (status != 0)
    exit(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  return false;
}
