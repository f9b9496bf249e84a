// Merges blocks into a MIB one at a time, by MemProf's definitions.
#pragma once

#include "base/clock.h"
#include "format/schema.h"

// What merging the next block needs to know of the last.
struct last_block {
  uint32_t died_ms;
  uint16_t alloc_cpu, dealloc_cpu;
};

// Stands for the last block before there is one.
#define NO_LAST_BLOCK ((struct last_block){0, UINT16_MAX, UINT16_MAX})

struct ended_block {
  uint64_t bytes, accesses;
  struct time_and_cpu born, died;
};

void mib_add(struct prof_mib *mib, struct last_block *last, const struct ended_block *block);

// Most blocks are brief: small, little used, and freed in the millisecond and on the CPU in which
// they were allocated. Most of a MIB says nothing about those, so they are summed here first.
struct brief_blocks {
  uint32_t count : 16, same_cpu : 16;
  struct brief_range {
    uint32_t total;
    uint16_t inverted_min, max; // Inverted, so that all zeros is an empty range.
  } size, accesses, density;
};

ALWAYS_INLINE void brief_range_add(struct brief_range *range, uint16_t value) {
  uint16_t inverted = ~value;
  range->total += value;
  if (UNLIKELY(inverted > range->inverted_min))
    range->inverted_min = inverted;
  if (UNLIKELY(value > range->max))
    range->max = value;
}

// Returns false, and changes nothing, if the block is not brief or `brief` is full.
ALWAYS_INLINE bool brief_add(struct brief_blocks *brief, struct last_block *last,
                             struct ended_block block) {
  uint32_t density = !block.accesses ? 0
                                     : (uint32_t)block.accesses * 100 /
                                           (uint32_t)max_u64((uint16_t)block.bytes, 1);
  if (UNLIKELY((block.bytes | block.accesses | density | (brief->count + 1U)) > UINT16_MAX ||
               block.born.ms != block.died.ms || block.born.cpu != block.died.cpu ||
               block.born.ms < last->died_ms || last->alloc_cpu != last->dealloc_cpu))
    return false;
  uint16_t same_cpu = brief->same_cpu + (block.died.cpu == last->alloc_cpu);
  brief->count++;
  brief->same_cpu = same_cpu;
  brief_range_add(&brief->size, block.bytes);
  brief_range_add(&brief->accesses, block.accesses);
  brief_range_add(&brief->density, density);
  *last = (struct last_block){block.died.ms, block.died.cpu, block.died.cpu};
  return true;
}

void mib_add_brief(struct prof_mib *mib, const struct brief_blocks *brief);
