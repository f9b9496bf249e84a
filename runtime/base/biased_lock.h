// A lock that one thread, its owner, can take with no locked instruction.
//
// While the lock is biased, the owner only raises a flag. Another thread takes the plain lock, ends
// the bias, has the kernel run a memory barrier on every CPU, and waits for the flag to fall. The
// owner gets the bias back once it has had the lock to itself for a while, so the barrier is rare.
#pragma once

#include "base/reentrancy.h"

struct biased_lock {
  struct lock plain;
  // A word each: a CPU may hold back a load from a word that was just stored to in part.
  _Alignas(WORD_BYTES) atomic_bool is_biased;
  _Alignas(WORD_BYTES) atomic_bool is_owner_inside;
  uint32_t owner_streak; // How often the owner has taken `plain` since another thread did.
};

// The lock that this thread owns, if any. No two live threads may own the same.
extern THREAD_LOCAL struct biased_lock *owned_lock;

// No lock is biased before this. The kernel makes it slow once there is a second thread.
void biased_locks_start(void);

void biased_take_slowly(struct biased_lock *lock);

// Never waits, and so fails on a lock that is biased. For a signal handler.
bool biased_try(struct biased_lock *lock);

ALWAYS_INLINE void biased_take(struct biased_lock *lock) {
  if (LIKELY(lock == owned_lock)) {
    atomic_store_explicit(&lock->is_owner_inside, true, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (LIKELY(atomic_load_explicit(&lock->is_biased, memory_order_acquire)))
      return;
    atomic_store_explicit(&lock->is_owner_inside, false, memory_order_release);
  }
  biased_take_slowly(lock);
}

ALWAYS_INLINE void biased_drop(struct biased_lock *lock) {
  if (LIKELY(lock == owned_lock &&
             atomic_load_explicit(&lock->is_owner_inside, memory_order_relaxed)))
    atomic_store_explicit(&lock->is_owner_inside, false, memory_order_release);
  else
    lock_drop(&lock->plain);
}

ALWAYS_INLINE void guarded_biased_take(struct biased_lock *lock) {
  guard_enter();
  biased_take(lock);
}

ALWAYS_INLINE void guarded_biased_drop(struct biased_lock *lock) {
  biased_drop(lock);
  guard_leave();
}
