// A heap: the slots that one thread allocates from, and the stats of their blocks.
#pragma once

#include "base/array.h"
#include "heap/chunk.h"

enum {
  MIN_ALIGNMENT = 16,
  TINY_CLASSES = 8,
  TINY_BITS = 8,
  STEP_BITS = 2, // Four classes for each doubling.
  CLASS_LIMIT_BITS = 25,
  CLASSES = TINY_CLASSES + ((CLASS_LIMIT_BITS - TINY_BITS) << STEP_BITS),
  MAX_GRANULE_BITS = 16,
  LARGE_BYTES = 32 << 10, // From here on, a free slot's pages can go back to the kernel.
};

struct heap {
  struct stats_shard shard; // Its lock guards the whole heap.
  struct chunk *available[CLASSES];
  uint8_t chunk_counts[CLASSES];
  uint64_t fresh_bytes;   // Taken since the last look at what could be given back.
  uint64_t retaken_bytes; // Of slots that were taken again after their pages were given back.
  struct quarantine {
    struct array addresses;
    size_t oldest;
    uint64_t bytes, told_bytes; // The second is its part of the process's count.
  } quarantine;
  struct heap *next;
};

extern THREAD_LOCAL struct heap *own_heap;

// Sets own_heap, and returns it. NULL when there is no memory.
struct heap *heap_choose(void);

// For a signal handler, which must not wait: some heap, already locked. NULL when there is no
// memory.
struct heap *heap_lock_any(void);

struct heap *first_heap(void);

// The tiny classes are those that need few counters for each block.
ALWAYS_INLINE unsigned class_of(uint64_t bytes) {
  static const uint8_t tiny[] = {0, 0, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 7, 7, 7};
  if (LIKELY(bytes <= 1 << TINY_BITS))
    return tiny[(bytes + MIN_ALIGNMENT - 1) / MIN_ALIGNMENT];
  unsigned bits = 63 - __builtin_clzll(bytes - 1);
  return TINY_CLASSES + ((bits - TINY_BITS) << STEP_BITS) +
         ((bytes - 1) >> (bits - STEP_BITS)) % (1 << STEP_BITS);
}

// The first class from that of `bytes` whose slots are aligned; CLASSES or more if there is none.
unsigned aligned_class_of(uint64_t bytes, uint64_t alignment);

// All that follows needs the heap's lock. In the header of a slot that was just taken, only
// HEADER_FRESH is valid: the caller fills in the rest.

bool heap_take_slowly(struct heap *heap, unsigned class, struct heap_block *block);

ALWAYS_INLINE bool heap_take(struct heap *heap, unsigned class, struct heap_block *block) {
  struct chunk *chunk = heap->available[class];
  if (UNLIKELY(!chunk || !chunk->first_free || chunk->slot_bytes >= LARGE_BYTES)) {
    struct heap_block found; // A copy, so that `*block` can stay in registers.
    if (!heap_take_slowly(heap, class, &found))
      return false;
    *block = found;
    return true;
  }
  uint32_t index = chunk->first_free - 1;
  *block = chunk_block(chunk, index);
  chunk->first_free = block->header->next_free;
  chunk->live++;
  return true;
}

ALWAYS_INLINE void heap_give(struct heap_block block) {
  struct chunk *chunk = block.chunk;
  block.header->next_free = chunk->first_free;
  chunk->first_free = block.header - chunk->headers + 1;
  chunk->live--;
  if (UNLIKELY(chunk->slot_bytes >= LARGE_BYTES))
    chunk->dirty++;
  if (UNLIKELY(!chunk->is_available)) {
    chunk->is_available = true;
    chunk->next_available = chunk->heap->available[chunk->class];
    chunk->heap->available[chunk->class] = chunk;
  }
}

// Gives the slot back only after others have been freed, so that a late access finds it free.
void heap_quarantine(struct heap_block block);

// Gives the pages of free slots back to the kernel.
void heap_purge(struct heap *heap);

// The bytes of a live block on pages that nothing has touched.
uint64_t untouched_bytes(struct heap_block block);
