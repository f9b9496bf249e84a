// The few things that the runtime asks of the kernel: waiting, signal masks, probes and time.
#include "core/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 200, YIELDS = 20, NAP_NS = 50000, NAPS_BEFORE_FORCE = 2000 };

static atomic_bool giving_up;
static _Atomic uint64_t start_ns;
THREAD_LOCAL struct clock_cache clock_cache;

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

uint64_t clock_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  uint64_t ns = (uint64_t)now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
  if (UNLIKELY(!start_ns))
    start_ns = ns;
  return ns - min_u64(start_ns, ns);
}

void clock_restart(void) {
  start_ns = 0;
  clock_cache = (struct clock_cache){0};
}

uint64_t thread_cpu_ns(void) {
  struct timespec used;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return (uint64_t)used.tv_sec * 1000 * NS_PER_MS + used.tv_nsec;
}
