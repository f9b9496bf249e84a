// Marks a thread's calls into a GPU driver. Inside one, its heap allocations are charged to the
// call as the driver's own, and its libc calls count as no accesses.
#pragma once

#include "stacks/unwind.h"

// Calls nest: only the outermost returns true, and only that one should be recorded.
bool driver_enter(const struct call_site *site);
void driver_leave(void);

// If in_driver(): the stack of the program's call that the driver is working for.
void driver_stack(struct stack *stack);
