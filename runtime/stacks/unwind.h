// Takes the stack of a call into the runtime, through code with or without frame pointers.
#pragma once

#include "stacks/layout.h"

struct stack {
  const char *api;
  uint64_t hash; // Of `api` and the addresses; never 0.
  size_t depth;
  uintptr_t returns[MAX_FRAMES]; // Return addresses, innermost first.
};

// Takes no lock, and reads no memory that could fault.
void unwind(const struct call_site *site, struct stack *stack);

// Also gives the layout that it found the stack in, or one with no frame if it has none.
void unwind_with_layout(const struct call_site *site, struct stack *stack,
                        struct stack_layout *layout);

// Call it when code was unloaded: other code may come to the same addresses.
void unwind_forget(void);
