// The guard: a mark on each thread for the stretches in which it may hold one of the runtime's
// locks.
//
// A signal handler that interrupts such a stretch must not wait for a lock. It leaves its work as
// a deferred step instead, which the interrupted code runs on its way out.
#pragma once

#include "base/call_site.h"
#include "base/lock.h"

struct stack;

struct deferred {
  struct deferred *next;
  void (*run)(struct deferred *step);
};

struct reentrancy_state {
  unsigned guard_depth;
  _Atomic(struct deferred *) deferred;
  // In a call to a driver, or on a thread that a driver started, allocations are the driver's own
  // and calls to libc count as no accesses.
  unsigned driver_depth;
  const struct stack *driver_thread;   // The stack of the call that started this thread.
  const struct call_site *driver_site; // The outermost call.
  // Above 0, calls to libc count as no accesses: the runtime is copying the program's strings.
  // Unlike own_work, it still lets a signal handler's allocations be recorded.
  uint8_t quiet_depth;
  uint8_t new_leak_state; // What this thread's new blocks start with; see leaks/ignore.h.
  bool own_work;          // The runtime is calling libc for itself: record nothing.
};
extern THREAD_LOCAL struct reentrancy_state reentrancy;

void guard_defer(struct deferred *step);
void guard_run_deferred(void);

struct postponed_call {
  struct deferred step;
  void (*function)(void);
  atomic_bool is_waiting;
};
void guard_call_outside(struct postponed_call *call);

// Calls a function that takes locks: now, or else as soon as the thread has left the guard.
// Requests that come while an earlier one waits or runs are dropped, so a fast timer cannot pile
// them up.
#define CALL_OUTSIDE_GUARD(name)                                                                   \
  do {                                                                                             \
    static struct postponed_call call = {.function = (name)};                                      \
    guard_call_outside(&call);                                                                     \
  } while (0)

ALWAYS_INLINE bool guard_is_held(void) {
  return reentrancy.guard_depth;
}

ALWAYS_INLINE void guard_enter(void) {
  reentrancy.guard_depth++;
  atomic_signal_fence(memory_order_seq_cst);
}

ALWAYS_INLINE void guard_leave(void) {
  atomic_signal_fence(memory_order_seq_cst);
  reentrancy.guard_depth--;
  atomic_signal_fence(memory_order_seq_cst);
  if (UNLIKELY(atomic_load_explicit(&reentrancy.deferred, memory_order_relaxed)))
    guard_run_deferred();
}

static inline void guarded_lock(struct lock *lock) {
  guard_enter();
  lock_take(lock);
}

static inline void guarded_unlock(struct lock *lock) {
  lock_drop(lock);
  guard_leave();
}

// Runs `work` under a lock, for a step inside one of the program's own accesses. A signal handler
// may leave such a step by siglongjmp, or the thread may be cancelled in it; the lock and the guard
// are then released. So `work` must be safe to abandon at any point. The guard must not be held.
void guarded_call_abandonable(struct lock *lock, void (*work)(void *), void *data);

ALWAYS_INLINE bool in_driver(void) {
  return reentrancy.driver_depth || reentrancy.driver_thread;
}

// Pass the result to own_work_end.
static inline bool own_work_begin(void) {
  bool was_own_work = reentrancy.own_work;
  reentrancy.own_work = true;
  atomic_signal_fence(memory_order_seq_cst);
  return was_own_work;
}

static inline void own_work_end(bool was_own_work) {
  atomic_signal_fence(memory_order_seq_cst);
  reentrancy.own_work = was_own_work;
}
