// Calls the kernel directly where libc's function is interposed or is a cancellation point.
#include "base/os.h"

#include <limits.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// The linker defines these as the library's first and last address.
extern HIDDEN const char __ehdr_start[], _end[];

void sleep_ns(long ns) {
  syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = ns}, NULL);
}

uint64_t signals_block(void) {
  uint64_t all = UINT64_MAX, before = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
  return before;
}

void signals_restore(uint64_t mask) {
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

bool is_runtime_address(uintptr_t address) {
  return address >= (uintptr_t)__ehdr_start && address < (uintptr_t)_end;
}

const char *executable_path(void) {
  static char path[PATH_MAX];
  if (!path[0] && readlink("/proc/self/exe", path, sizeof path - 1) <= 0)
    return (const char *)getauxval(AT_EXECFN);
  return path;
}
