// Waits for a lock: it spins, then yields, then sleeps.
#include "base/lock.h"

#include "base/os.h"

#include <errno.h>
#include <sys/syscall.h>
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
      arch_pause();
    else if (round < SPINS + YIELDS)
      syscall(SYS_sched_yield);
    else if (giving_up && round > NAPS_BEFORE_FORCE)
      break;
    else
      sleep_ns(NAP_NS);
  }
  errno = saved_errno;
}
