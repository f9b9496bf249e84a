// MemProf's text: MIBs, stacks and the allocator's totals. Callers hold the checkpoint lock.
#pragma once

#include "base/file_io.h"
#include "stacks/unwind.h"

// One round of MIBs and their stacks.
void text_print_mibs(void);

void text_print_stats(const char *title);

// The next text starts its file anew.
void text_reset(void);

void text_print_stack(const struct stack *stack);

// This one takes the lock itself, and may be called from anywhere.
_Noreturn void text_die_of_allocation(const struct call_site *site, const char *problem,
                                      const char *summary);
