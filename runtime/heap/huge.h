// Blocks that are too large, or too strictly aligned, for a size class. None of this takes a lock.
#pragma once

#include "heap/chunk.h"

// The block's header is as heap_take leaves it. The caller sets its chunk's heap.
bool huge_map(uint64_t bytes, uint64_t alignment, struct heap_block *block);

// Puts the pages of `from` in place of the first of `to`. Returns false if they must be copied.
bool huge_move(struct heap_block from, struct heap_block to);

void huge_unmap(struct heap_block block);
