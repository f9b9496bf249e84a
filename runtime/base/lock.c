// Waits for a lock.
#include "base/lock.h"

#include "base/fork.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SPINS = 100, TIMEOUT_NS = 20 * NS_PER_MS, FORCE_AFTER_NS = 100 * NS_PER_MS };

static THREAD_LOCAL bool may_force;

void locks_allow_force(void) {
  may_force = true;
}

bool lock_wait_is_hopeless(uint64_t slept_ns) {
  return fork_is_pending() || (may_force && slept_ns >= FORCE_AFTER_NS);
}

static bool spin_for(struct lock *lock, unsigned holder) {
  for (int i = 0; i < SPINS; i++) {
    if (!lock->holder && lock_try_as(lock, holder))
      return true;
    arch_pause();
  }
  return false;
}

void lock_take_as(struct lock *lock, unsigned holder) {
  if (spin_for(lock, holder))
    return;
  int saved_errno = errno;
  for (uint64_t slept_ns = 0; !lock_wait_is_hopeless(slept_ns);) {
    lock->has_sleepers = true;
    unsigned other = lock->holder;
    if (other &&
        syscall(SYS_futex, &lock->holder, FUTEX_WAIT_PRIVATE, other,
                &(struct timespec){.tv_nsec = TIMEOUT_NS}) != 0 &&
        errno == ETIMEDOUT)
      slept_ns += TIMEOUT_NS;
    if (spin_for(lock, holder))
      break;
  }
  lock->has_sleepers = true; // Only one was woken, so it must wake the next.
  errno = saved_errno;
}

void lock_wake_sleeper(struct lock *lock) {
  int saved_errno = errno;
  lock->has_sleepers = false;
  syscall(SYS_futex, &lock->holder, FUTEX_WAKE_PRIVATE, 1);
  errno = saved_errno;
}
