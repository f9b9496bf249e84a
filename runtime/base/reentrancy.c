// What each thread is in the middle of: the runtime, or a call into a driver.
#include "base/reentrancy.h"

#include "stacks/unwind.h"

#include <string.h>

THREAD_LOCAL struct reentrancy_state reentrancy;

void guard_defer(struct deferred *step) {
  step->next = reentrancy.deferred;
  while (!atomic_compare_exchange_weak(&reentrancy.deferred, &step->next, step)) {
  }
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

bool driver_enter(const struct call_site *site) {
  if (reentrancy.driver_depth++)
    return false;
  reentrancy.driver_site = site;
  return true;
}

void driver_leave(void) {
  if (--reentrancy.driver_depth == 0)
    reentrancy.driver_site = NULL;
}

void driver_stack(struct stack *stack) {
  const struct stack *started_by = reentrancy.driver_thread;
  if (started_by)
    memcpy(stack, started_by,
           offsetof(struct stack, returns) + started_by->depth * sizeof(uintptr_t));
  else
    unwind(reentrancy.driver_site, stack);
}
