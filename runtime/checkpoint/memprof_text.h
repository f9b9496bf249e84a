// MemProf's text: MIBs, stacks and the allocator's totals. Call these with checkpoints excluded.
#pragma once

#include "base/call_site.h"
#include "base/file_io.h"

// One round of MIBs and their stacks, if the options ask for text.
void text_print_mibs(void);

void text_print_stats(const char *title);

// The next text starts its file anew.
void text_reset(void);

// These two may be called from anywhere in the program.
void text_print_stack(const struct call_site *site);
_Noreturn void text_die_of_allocation(const struct call_site *site, const char *problem,
                                      const char *summary);
