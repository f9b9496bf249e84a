// Queues and runs the steps that signal handlers defer.
#include "base/reentrancy.h"

#include "base/atomic_list.h"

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
