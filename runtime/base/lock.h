// A lock that spins briefly and then sleeps on a futex. It is not recursive, and all zeros is
// unlocked.
//
// The runtime runs inside malloc, inside signal handlers and on a thread that libc does not know,
// where pthread's locks cannot be used. docs/architecture.md has the order of the locks.
#pragma once

#include "base/compiler.h"

struct lock {
  atomic_uint holder; // 0 if there is none.
  atomic_bool has_sleepers;
};

// A holder that never needs to ask whether the lock is its own uses this value.
enum { ANY_HOLDER = 1 };

static inline bool lock_try_as(struct lock *lock, unsigned holder) {
  unsigned none = 0;
  return atomic_compare_exchange_strong_explicit(&lock->holder, &none, holder, memory_order_acquire,
                                                 memory_order_relaxed);
}

void lock_take_as(struct lock *lock, unsigned holder);
void lock_wake_sleeper(struct lock *lock);

static inline bool lock_try(struct lock *lock) {
  return lock_try_as(lock, ANY_HOLDER);
}

static inline void lock_take(struct lock *lock) {
  if (UNLIKELY(!lock_try(lock)))
    lock_take_as(lock, ANY_HOLDER);
}

// No fence stands between the two steps, so in theory a sleeper can be missed. It then wakes by its
// timeout.
static inline void lock_drop(struct lock *lock) {
  atomic_store_explicit(&lock->holder, 0, memory_order_release);
  atomic_signal_fence(memory_order_seq_cst);
  if (UNLIKELY(atomic_load_explicit(&lock->has_sleepers, memory_order_relaxed)))
    lock_wake_sleeper(lock);
}

// From now on this thread takes a lock by force after about 0.1 s. Only for a signal handler that
// is ending the process: the code that it interrupted will never drop its locks.
void locks_allow_force(void);

// Whether a thread that has waited this long should go on as if it had the lock.
bool lock_wait_is_hopeless(uint64_t slept_ns);
