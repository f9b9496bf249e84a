// Queues and runs the steps that signal handlers defer.
#include "base/reentrancy.h"

#include "base/atomic_list.h"

#include <pthread.h>

// glibc runs the handlers that these register on longjmp too, unlike those of pthread_cleanup_push.
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*handler)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int runs_handler);

THREAD_LOCAL struct reentrancy_state reentrancy;

void guard_defer(struct deferred *step) {
  ATOMIC_LIST_PUSH(&reentrancy.deferred, step, next);
}

static struct deferred *oldest_first(struct deferred *step) {
  struct deferred *reversed = NULL;
  while (step) {
    struct deferred *next = step->next;
    step->next = reversed;
    reversed = step;
    step = next;
  }
  return reversed;
}

void guard_run_deferred(void) {
  while (!guard_is_held() && reentrancy.deferred) {
    guard_enter();
    struct deferred *step = oldest_first(atomic_exchange(&reentrancy.deferred, NULL));
    while (step) {
      struct deferred *next = step->next;
      step->run(step);
      step = next;
    }
    atomic_signal_fence(memory_order_seq_cst);
    reentrancy.guard_depth--;
  }
}

// Tells this thread from the other holders of a lock.
static unsigned own_holder_number(void) {
  static atomic_uint last_number = ANY_HOLDER;
  static THREAD_LOCAL unsigned number;
  while (number <= ANY_HOLDER)
    number = ++last_number;
  return number;
}

// The thread may have been anywhere between entering the guard and leaving it.
static void release_if_held(void *argument) {
  struct lock *lock = argument;
  if (lock->holder == own_holder_number())
    lock_drop(lock);
  if (guard_is_held())
    guard_leave();
}

void guarded_call_abandonable(struct lock *lock, void (*work)(void *), void *data) {
  struct _pthread_cleanup_buffer cleanup;
  _pthread_cleanup_push(&cleanup, release_if_held, lock);
  guard_enter();
  lock_take_as(lock, own_holder_number());
  work(data);
  guarded_unlock(lock);
  _pthread_cleanup_pop(&cleanup, false);
}

static void run_postponed(struct deferred *step) {
  struct postponed_call *call = (struct postponed_call *)step;
  // Deferred steps run inside the guard, but with no lock held.
  reentrancy.guard_depth--;
  call->function();
  guard_enter();
  call->is_waiting = false;
}

void guard_call_outside(struct postponed_call *call) {
  if (!guard_is_held()) {
    call->function();
  } else if (!atomic_exchange(&call->is_waiting, true)) {
    call->step.run = run_postponed;
    guard_defer(&call->step);
  }
}
