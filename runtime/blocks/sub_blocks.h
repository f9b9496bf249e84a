// The sub-blocks that a program's pools hand out of larger blocks.
#pragma once

#include "base/call_site.h"

void sub_block_open(const struct call_site *site, const char *pool, uintptr_t address,
                    uint64_t bytes);
void sub_block_close(const struct call_site *site, const char *pool, uintptr_t address);

// Closes the sub-blocks of a heap block that is being freed.
void sub_blocks_close_in_heap_block(uintptr_t address);
