// Keeps the depth and the site of this thread's calls into a driver.
#include "stacks/driver_scope.h"

#include "base/reentrancy.h"

#include <string.h>

bool driver_enter(const struct call_site *site) {
  reentrancy.driver_depth++;
  if (reentrancy.driver_depth > 1)
    return false;
  reentrancy.driver_site = site;
  return true;
}

void driver_leave(void) {
  reentrancy.driver_depth--;
  if (!reentrancy.driver_depth)
    reentrancy.driver_site = NULL;
}

void driver_stack(struct stack *stack) {
  const struct stack *started_by = reentrancy.driver_thread;
  if (started_by)
    memcpy(stack, started_by, offsetof(struct stack, returns) + started_by->depth * WORD_BYTES);
  else
    unwind(reentrancy.driver_site, stack);
}
