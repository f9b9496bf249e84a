// What the rest of the core, and the host heap, ask of the blocks of block.h.
#pragma once

#include "heap/live_blocks.h"

// With `measure`, the blocks that are not yet in a MIB. Without, the caller has stopped them, and
// gets the open ones but for pools' sub-blocks.
void blocks_walk(block_visitor visit, void *data, bool measure);

void blocks_lock(void);
void blocks_unlock(void);

// The open block, no sub-block, that holds `address` or has it as its handle. They must be stopped.
bool blocks_find_locked(uintptr_t address, struct live_block *block);

// Closes the sub-blocks of a heap block that is being freed.
void blocks_close_in_heap_block(uintptr_t address);

// For detail builds: asks `count` how many accesses each host-visible block in a range got.
typedef uint64_t (*access_counter)(const struct live_block *block, const void *data);
void blocks_count_accesses(uintptr_t start, uintptr_t end, access_counter count, const void *data);

void blocks_write_peak(enum prof_space space);
void blocks_after_fork(void);
