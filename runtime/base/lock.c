// Waits for a lock: it spins, then yields, then sleeps.
#include "base/lock.h"

#include "base/fork.h"
#include "base/os.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SPINS = 200, YIELDS = 20, NAP_NS = 50000, NAPS_BEFORE_FORCE = 2000 };

static THREAD_LOCAL bool may_force;

void locks_allow_force(void) {
  may_force = true;
}

void lock_take_as(struct lock *lock, uintptr_t holder) {
  int saved_errno = errno;
  for (uint64_t round = 0; lock->holder || !lock_try_as(lock, holder); round++) {
    if (fork_is_pending() || (may_force && round > NAPS_BEFORE_FORCE))
      break;
    if (round < SPINS)
      arch_pause();
    else if (round < SPINS + YIELDS)
      syscall(SYS_sched_yield);
    else
      sleep_ns(NAP_NS);
  }
  errno = saved_errno;
}
