// Works out file names from the options, the build's directory, the process and its rank.
#include "options/output_paths.h"

#include "base/internal_alloc.h"
#include "format/rank.h"
#include "options/options.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

// From -fgpu-memprof=DIR, and from objects built with -fmemory-profile=DIR.
extern const char __gpu_memprof_directory[] __attribute__((weak));
extern const char __memprof_profile_filename[] __attribute__((weak));

static const char *start_directory = ".", *temporary_directory = "/tmp";
static uint64_t rank_if_any;
static bool output_is_shared; // No output_pid was given.

static const char *memprof_log_path(void) {
  static char path[PATH_MAX];
  const char *directory = __gpu_memprof_directory ? __gpu_memprof_directory : "";
  snprintf(path, sizeof path, "%s%smemprof.profraw", directory, *directory ? "/" : "");
  return path;
}

void paths_start(void) {
  static char directory[PATH_MAX];
  if (getcwd(directory, sizeof directory))
    start_directory = directory;
  const char *temporary = secure_getenv("TMPDIR");
  const char *copy = temporary && temporary[0] == '/' ? internal_strdup(temporary) : NULL;
  if (copy)
    temporary_directory = copy;
  rank_if_any = prof_rank_plus_one(secure_getenv);
  if (!options.log_path && __memprof_profile_filename && __memprof_profile_filename[0])
    options.log_path = __memprof_profile_filename;
  if (!options.log_path && options.as_memprof)
    options.log_path = memprof_log_path();
  output_is_shared = !options.output_pid;
  if (!options.output_pid)
    options.output_pid = getpid();
}

void paths_yield_output(void) {
  if (output_is_shared)
    options.output_pid = 0;
}

uint64_t rank_plus_one(void) {
  return rank_if_any;
}

// What does not fit leaves a path that is too long to open, which is then reported.
__attribute__((format(printf, 2, 3))) static void append(char *path, const char *format, ...) {
  size_t length = strlen(path);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path + length, PATH_MAX - length, format, arguments);
  va_end(arguments);
}

static void start_at(char *path, const char *name) {
  path[0] = '\0';
  if (name[0] != '/')
    append(path, "%s/", start_directory);
  append(path, "%s", name);
}

static void append_rank(char *path) {
  struct utsname system;
  if (rank_if_any && uname(&system) == 0)
    append(path, ".rank%lu.%s", rank_if_any - 1, system.nodename);
}

static int standard_stream(void) {
  if (!options.log_path || strcmp(options.log_path, "stderr") == 0)
    return STDERR_FILENO;
  return strcmp(options.log_path, "stdout") == 0 ? STDOUT_FILENO : -1;
}

static void append_log_name(char *path) {
  if (options.log_exe_name)
    append(path, ".%s", program_invocation_short_name);
  if (!options.as_memprof)
    append_rank(path);
  append(path, ".%d%s", getpid(), options.log_suffix ? options.log_suffix : "");
}

static void default_path(const char *directory, char *path) {
  start_at(path, directory);
  append(path, "%sgpu-memprof", path[strlen(path) - 1] == '/' ? "" : "/");
  append_rank(path);
  append(path, ".%d.prof", getpid());
}

bool profile_path(unsigned attempt, char path[PATH_MAX]) {
  if (attempt) {
    default_path(attempt == 1 ? "" : temporary_directory, path);
  } else if (options.output) {
    start_at(path, options.output);
    if (strcmp(path, "/dev/null") == 0)
      return true;
    if (output_is_shared)
      append_rank(path);
    if (options.output_pid != (uint64_t)getpid())
      append(path, ".%d", getpid());
  } else if (standard_stream() < 0) {
    text_destination(path);
    if (options.print_text)
      append(path, ".prof");
  } else {
    default_path(__gpu_memprof_directory ? __gpu_memprof_directory : "", path);
  }
  return attempt <= 2;
}

int text_destination(char path[PATH_MAX]) {
  if (standard_stream() >= 0)
    return standard_stream();
  // MemProf takes a relative path from the directory of the moment.
  if (options.as_memprof)
    snprintf(path, PATH_MAX, "%s", options.log_path);
  else
    start_at(path, options.log_path);
  append_log_name(path);
  return -1;
}

const char *report_path(void) {
  static char path[PATH_MAX];
  path[0] = '\0';
  if (standard_stream() < 0) {
    append(path, "%s", options.log_path);
    append_log_name(path);
  }
  return path;
}

void make_parent_directories(char *path) {
  for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0777);
    *slash = '/';
  }
}
