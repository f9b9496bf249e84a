// What checkpoints, the leak scan and detail builds ask of the tracked blocks.
#pragma once

#include "heap/live_blocks.h"

// Visits the blocks that are not yet in a MIB, with their accesses. Takes the registry's lock.
void blocks_visit_with_counts(block_visitor visit, void *data);

// Adds records for the contexts whose kernels' counts by site have changed.
void blocks_write_sites(void);

// For the leak scan, which holds the lock throughout. Its two functions skip pools' sub-blocks.
void blocks_lock(void);
void blocks_unlock(void);
void blocks_visit_open_locked(block_visitor visit, void *data);
// Finds the open block that holds `address` or has it as its handle.
bool blocks_find_locked(uintptr_t address, struct live_block *block);

// For detail builds: asks `count` how many accesses each host-visible block in a range got.
typedef uint64_t (*access_counter)(const struct live_block *block, const void *data);
void blocks_count_accesses(uintptr_t start, uintptr_t end, access_counter count, const void *data);
