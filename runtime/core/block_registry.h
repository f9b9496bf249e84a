// What the rest of the core, and the host heap, ask of the blocks of block.h.
#pragma once

#include "core/host_memory.h"

// With `measure`, the blocks that are not yet in a MIB. Without, the caller has stopped them, and
// gets the open ones but for pools' sub-blocks.
void blocks_walk(block_visitor visit, void *data, bool measure);

void blocks_stop(void);
void blocks_resume(void);

// The open block, no sub-block, that holds `address` or has it as its handle. They must be stopped.
bool blocks_find_stopped(uintptr_t address, struct live_block *block);

// Closes the sub-blocks of a heap block that is being freed.
void blocks_close_in_heap_block(uintptr_t address);

// For detail builds: adds `count` accesses to each host-visible block that holds `address`, and
// passes it to `visit`.
void blocks_count_access(uintptr_t address, uint64_t count, block_visitor visit, void *data);

void blocks_write_peak(enum prof_space space);
void blocks_after_fork(void);
