// What each thread counts for a context in a detail build. Nothing here is ever freed or moved,
// since checkpoints and interrupted code may be reading it.
#pragma once

#include "base/compiler.h"
#include "format/schema.h"

// One of the accesses that a call into the runtime tells of.
struct access_part {
  uintptr_t return_address;
  uint32_t site;   // 0 until it is numbered.
  uint32_t offset; // From the first part.
  uint32_t bytes, kinds;
};

#define ANY_SIZE UINT64_MAX

// How often one call came, by the offset of its first part in the block. Cell i is for `origin` + i
// steps. If they are folded, the cells repeat: cell i is also for i + `length` steps, and so on.
struct offset_counts {
  uint64_t length_reciprocal; // 2^64 / length, if folded.
  uint64_t step_bytes;
  uint64_t span_bytes; // As in prof_offset_counts; 0 before the first run, and 1 if there is none.
  uint64_t extent_bytes; // From the first part's start to the end of the last.
  struct access_detail *detail;
  struct access_part *parts;
  struct offset_counts *next, *next_in_bucket;

  // Most calls need only this cache line, which has room for two cells.
  _Alignas(CACHE_LINE_BYTES) uint64_t call;
  uint64_t owner; // See host/offset_counts.h for both.
  // Unless it is ANY_SIZE, all its blocks have this size, every cell is for an access that stays
  // inside them, and their heat is left for checkpoints to work out.
  uint64_t block_bytes;
  uint64_t origin;
  // A step is an odd number times 2^shift. Multiplying by that number's inverse divides by it.
  uint64_t inverse;
  uint32_t length;
  uint16_t part_count;
  uint8_t shift;
  bool is_folded : 1, has_writes : 1;
  uint64_t cells[];
};

struct access_detail {
  uint64_t heat[PROF_HEAT_BINS];
  _Atomic(struct offset_counts *) first_counts;
  struct access_detail *next; // Another thread's.
};

static inline size_t offset_counts_bytes(const struct offset_counts *counts) {
  return offsetof(struct offset_counts, cells) + counts->length * sizeof *counts->cells;
}

// What goes past the block's end counts for its last bin.
static inline uint64_t heat_bin(uint64_t offset, uint64_t block_bytes) {
  return min_u64(offset * PROF_HEAT_BINS / block_bytes, PROF_HEAT_BINS - 1);
}
