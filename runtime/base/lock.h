// A spin lock that sleeps when the wait gets long. It is not recursive, and all zeros is unlocked.
//
// The runtime runs inside malloc, inside signal handlers and on a thread that libc does not know,
// where pthread's locks cannot be used. docs/architecture.md has the order of the locks.
#pragma once

#include "base/compiler.h"

struct lock {
  atomic_int held;
};

void lock_wait(struct lock *lock);

static inline bool lock_try(struct lock *lock) {
  return !atomic_exchange_explicit(&lock->held, 1, memory_order_acquire);
}

static inline void lock_take(struct lock *lock) {
  if (UNLIKELY(!lock_try(lock)))
    lock_wait(lock);
}

static inline void lock_drop(struct lock *lock) {
  atomic_store_explicit(&lock->held, 0, memory_order_release);
}

// Locks that stay held for long are taken by force from now on: their holder will never return.
void locks_give_up(void);
