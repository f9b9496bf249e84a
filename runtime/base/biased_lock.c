// Grants and ends the bias of a lock.
#include "base/biased_lock.h"

#include "base/fork.h"
#include "base/os.h"

#include <errno.h>
#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { STREAK_FOR_BIAS = 16384, SPINS = 1000, NAP_NS = 50000 };

THREAD_LOCAL struct biased_lock *owned_lock;
static atomic_bool has_barriers;

static void disown_lock(void) {
  owned_lock = NULL;
}
RUN_IN_CHILD(disown_lock);

void biased_locks_start(void) {
  int saved_errno = errno;
  if (!has_barriers)
    has_barriers = syscall(SYS_membarrier, MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED, 0) == 0;
  errno = saved_errno;
}

static void end_bias(struct biased_lock *lock) {
  int saved_errno = errno;
  lock->is_biased = false;
  if (syscall(SYS_membarrier, MEMBARRIER_CMD_PRIVATE_EXPEDITED, 0) != 0) {
    has_barriers = false; // The program has since entered a sandbox.
    sleep_ns(NS_PER_MS);  // Far longer than a store stays in a CPU's buffer.
  }
  for (int i = 0; i < SPINS && lock->is_owner_inside; i++)
    arch_pause();
  for (uint64_t slept_ns = 0; lock->is_owner_inside && !lock_wait_is_hopeless(slept_ns);
       slept_ns += NAP_NS)
    sleep_ns(NAP_NS);
  errno = saved_errno;
}

void biased_take_slowly(struct biased_lock *lock) {
  lock_take(&lock->plain);
  if (lock == owned_lock) {
    if (++lock->owner_streak >= STREAK_FOR_BIAS && has_barriers)
      lock->is_biased = true;
    return;
  }
  lock->owner_streak = 0;
  if (lock->is_biased)
    end_bias(lock);
}

bool biased_try(struct biased_lock *lock) {
  // The owner's interrupted code may be halfway through taking its lock.
  if (lock == owned_lock || !lock_try(&lock->plain))
    return false;
  if (!lock->is_biased)
    return true;
  lock_drop(&lock->plain);
  return false;
}
