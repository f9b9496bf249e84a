// Interposes the calls that end, replace or change the process.
#include "base/fork.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "checkpoint/checkpoint.h"
#include "checkpoint/fatal_signals.h"
#include "checkpoint/leak_check.h"
#include "checkpoint/writer_thread.h"
#include "heap/instrumented_modules.h"
#include "host/offset_counts.h"
#include "stacks/driver_memory.h"
#include "stacks/modules.h"
#include "stats/context_stats.h"

#include <dlfcn.h>
#include <errno.h>
#include <grp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

EXPORT void exit(int status) {
  leak_check_note_exit(LIVE_STACK_START());
  REAL(exit)(status);
  __builtin_unreachable();
}

EXPORT void _exit(int status) {
  signals_wait_if_dying();
  checkpoint_prepare_to_end();
  checkpoint_all(PROF_EXITED_AT_ONCE, 0);
  for (;;)
    syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status) {
  _exit(status);
}

// The parent ends by a call to _exit inside libc, which the runtime does not see.
EXPORT int daemon(int keeps_directory, int keeps_streams) {
  checkpoint_all(PROF_EXITED_AT_ONCE, 0);
  int result = REAL(daemon)(keeps_directory, keeps_streams);
  checkpoint_resume();
  return result;
}

#define EXEC(name, parameters, ...)                                                                \
  EXPORT int name parameters {                                                                     \
    checkpoint_all(PROF_EXECED, 0);                                                                \
    int result = REAL(name)(__VA_ARGS__);                                                          \
    checkpoint_all(PROF_RUNNING, 0);                                                               \
    return result;                                                                                 \
  }

typedef char *const *strings;
EXEC(execv, (const char *path, strings argv), path, argv)
EXEC(execve, (const char *path, strings argv, strings envp), path, argv, envp)
EXEC(execvp, (const char *file, strings argv), file, argv)
EXEC(execvpe, (const char *file, strings argv, strings envp), file, argv, envp)
EXEC(fexecve, (int fd, strings argv, strings envp), fd, argv, envp)
EXEC(execveat, (int fd, const char *path, strings argv, strings envp, int flags), fd, path, argv,
     envp, flags)

static int exec_list(int (*exec)(const char *, strings, strings), const char *path,
                     const char *first, va_list rest, bool has_environment) {
  size_t count = 1;
  va_list counting;
  va_copy(counting, rest);
  for (const char *argument = first; argument; argument = va_arg(counting, const char *))
    count++;
  va_end(counting);
  char *argv[count];
  argv[0] = (char *)first;
  for (size_t i = 1; i < count; i++)
    argv[i] = va_arg(rest, char *);
  return exec(path, argv, has_environment ? va_arg(rest, strings) : environ);
}

#define EXEC_LIST(name, exec, has_environment)                                                     \
  EXPORT int name(const char *path, const char *first, ...) {                                      \
    va_list rest;                                                                                  \
    va_start(rest, first);                                                                         \
    int result = exec_list(exec, path, first, rest, has_environment);                              \
    va_end(rest);                                                                                  \
    return result;                                                                                 \
  }

EXEC_LIST(execl, execve, false)
EXEC_LIST(execle, execve, true)
EXEC_LIST(execlp, execvpe, false)

// unshare and setns fail in a process with a second thread. The others change the rights only of
// threads that libc knows, so the writer would keep the old ones.
#define WITHOUT_WRITER(name, parameters, ...)                                                      \
  EXPORT int name parameters {                                                                     \
    bool had_writer = writer_stop();                                                               \
    int result = REAL(name)(__VA_ARGS__), error = errno;                                           \
    if (had_writer)                                                                                \
      writer_start();                                                                              \
    errno = error;                                                                                 \
    return result;                                                                                 \
  }

WITHOUT_WRITER(unshare, (int flags), flags)
WITHOUT_WRITER(setns, (int fd, int type), fd, type)
WITHOUT_WRITER(setuid, (uid_t user), user)
WITHOUT_WRITER(seteuid, (uid_t user), user)
WITHOUT_WRITER(setreuid, (uid_t real, uid_t effective), real, effective)
WITHOUT_WRITER(setresuid, (uid_t real, uid_t effective, uid_t saved), real, effective, saved)
WITHOUT_WRITER(setgid, (gid_t group), group)
WITHOUT_WRITER(setegid, (gid_t group), group)
WITHOUT_WRITER(setregid, (gid_t real, gid_t effective), real, effective)
WITHOUT_WRITER(setresgid, (gid_t real, gid_t effective, gid_t saved), real, effective, saved)
WITHOUT_WRITER(setgroups, (size_t count, const gid_t *groups), count, groups)

// dlopen is not interposed, since where it searches depends on the module that calls it.
EXPORT int dlclose(void *handle) {
  int result = REAL(dlclose)(handle);
  fork_check();
  unwind_forget();
  if (modules_check_unloaded()) {
    unload_count++;
    counts_forget_calls();
  }
  driver_memory_forget_unloaded();
  instrumented_modules_forget_unloaded();
  return result;
}
