// The few things that the runtime asks of the kernel: waiting, signal masks and probes.
#include "base/base.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 200, YIELDS = 20, NAP_NS = 50000, NAPS_BEFORE_FORCE = 2000 };

static atomic_bool giving_up;

void locks_give_up(void) {
  giving_up = true;
}

void lock_wait(struct lock *lock) {
  int saved_errno = errno;
  for (uint64_t round = 0; lock->held || !lock_try(lock); round++) {
    if (round < SPINS)
      __builtin_ia32_pause();
    else if (round < SPINS + YIELDS)
      syscall(SYS_sched_yield);
    else if (giving_up && round > NAPS_BEFORE_FORCE)
      break;
    else // Not nanosleep(), which is a cancellation point.
      syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NAP_NS}, NULL);
  }
  errno = saved_errno;
}

uint64_t signals_block(void) {
  uint64_t all = UINT64_MAX, before = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, sizeof all);
  return before;
}

void signals_restore(uint64_t mask) {
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

bool page_is_readable(uintptr_t address) {
  // The kernel copies the mask in before it rejects the operation, so errno tells which failed.
  int saved_errno = errno;
  uintptr_t page = address & -(uintptr_t)PAGE_BYTES;
  bool readable =
      page && syscall(SYS_rt_sigprocmask, -1, page, NULL, sizeof(uint64_t)) && errno == EINVAL;
  errno = saved_errno;
  return readable;
}
