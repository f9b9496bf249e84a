// Finds this thread's offset_counts for a call and the owner of a block, in a detail build.
//
// A call's counts start with one cell. When an access misses the cells, wider ones take their place
// in the table, and the old ones keep what they have counted.
#pragma once

#include "host/ranges.h"
#include "stats/access_detail.h"

// It is never freed.
struct counts_table {
  uint64_t mask, count;
  struct offset_counts *buckets[];
};

// A call is known by the address of its group, or else by its return address and its shape.
enum { CALL_ADDRESS_BITS = 48 };
ALWAYS_INLINE uint64_t single_call(uintptr_t return_address, uint64_t shape) {
  return return_address | shape << CALL_ADDRESS_BITS;
}

// This thread's, or an empty one until its first counts_add_slowly.
extern THREAD_LOCAL struct counts_table *own_counts_table;

// An owner is any number that belongs to one context. Calls that lie close in the code get buckets
// that lie close too.
ALWAYS_INLINE struct offset_counts **counts_bucket(struct counts_table *table, uint64_t call,
                                                   uint64_t owner) {
  return &table->buckets[(call + (owner * 0x61c88647 >> 11)) / 8 & table->mask];
}

// It may miss if a signal handler enlarges the table meanwhile.
ALWAYS_INLINE struct offset_counts *find_counts(struct counts_table *table, uint64_t call,
                                                uint64_t owner) {
  struct offset_counts *counts = *counts_bucket(table, call, owner);
  while (LIKELY(counts) && (UNLIKELY(counts->call != call) || UNLIKELY(counts->owner != owner)))
    counts = counts->next_in_bucket;
  return counts;
}

// Folded cells have steps below 2^24, so a division that is not exact gives more than this.
#define MOST_STEPS (UINT64_C(1) << 40)

// The number of steps in `bytes`, or a huge number if that is no whole one.
ALWAYS_INLINE uint64_t steps_in(const struct offset_counts *counts, uint64_t bytes) {
  return __builtin_rotateright64(bytes * counts->inverse, counts->shift);
}

// The remainder of `steps` over the length, by multiplying.
ALWAYS_INLINE uint64_t folded(const struct offset_counts *counts, uint64_t steps) {
  return (__uint128_t)(steps * counts->length_reciprocal) * counts->length >> 64;
}

// The offsets in a block at which a call's first part is, turn after turn.
struct offset_run {
  uint64_t offset, count, stride;
  uint64_t block_bytes;
};

// Adds `amount` to `count` cells that are `stride` apart, going round at the end.
ALWAYS_INLINE void add_to_cells(struct offset_counts *counts, uint64_t index, uint64_t stride,
                                uint64_t count, uint64_t amount) {
  for (uint64_t length = counts->length; count; count--) {
    counter_add(&counts->cells[index], amount);
    index += stride;
    index -= index >= length ? length : 0;
  }
}

// Adds the whole rounds through folded cells, and returns how many turns are left.
uint64_t add_rounds_to_cells(struct offset_counts *counts, uint64_t index, uint64_t stride,
                             uint64_t count);

void note_span(struct offset_counts *counts, const struct offset_run *run);

// Returns false, and adds nothing, if some cell is missing.
ALWAYS_INLINE bool add_run_to_cells(struct offset_counts *counts, const struct offset_run *run) {
  uint64_t first = steps_in(counts, run->offset - counts->origin), count = run->count;
  uint64_t stride = count > 1 ? steps_in(counts, run->stride) : 0;
  uint64_t limit = counts->is_folded ? MOST_STEPS : counts->length;
  if (UNLIKELY(first >= limit || stride >= limit || first + (count - 1) * stride >= limit))
    return false;
  if (counts->is_folded) {
    if (counts->span_bytes != 1)
      note_span(counts, run);
    first = folded(counts, first);
    stride = folded(counts, stride);
  }
  if (!stride) {
    counter_add(&counts->cells[first], count);
    return true;
  }
  if (UNLIKELY(count > counts->length))
    count = add_rounds_to_cells(counts, first, stride, count);
  add_to_cells(counts, first, stride, count, 1);
  return true;
}

void add_run_to_heat(struct offset_counts *counts, struct offset_run run);

// Returns false, and adds nothing, if the counts are for another size or some cell is missing.
ALWAYS_INLINE bool add_run_to_counts(struct offset_counts *counts, const struct offset_run *run) {
  bool has_heat = counts->block_bytes == ANY_SIZE;
  if (UNLIKELY(!has_heat && counts->block_bytes != run->block_bytes) ||
      UNLIKELY(!add_run_to_cells(counts, run)))
    return false;
  if (has_heat)
    add_run_to_heat(counts, *run);
  return true;
}

struct call_parts {
  uint64_t call;
  const struct access_part *parts; // One has the offset 0.
  size_t count;
};

// Adds to the cells and the heat map, and makes the counts or their cells if need be. Safe in a
// signal handler.
void counts_add_slowly(struct context *context, uint64_t owner, const struct call_parts *call,
                       const struct offset_run *run);

// Call it when code was unloaded: other code may come to the same addresses.
void counts_forget_calls(void);
