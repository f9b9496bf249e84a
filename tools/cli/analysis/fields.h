// Folds a context's counts by offset over the elements in its blocks.
#pragma once

#include "model/context.h"

struct field_use {
  struct field field; // Without a type, its name is NULL and it stands for one offset and size.
  uint64_t reads, writes;
  uint64_t
      hottest_byte; // The most accesses to any one of its bytes. Only with a type that is not open.
};

struct layout {
  const struct element_type *type; // NULL if it is not known, or is no struct.
  // Of an element. Without a type, the stride at which the offsets repeat, or 0 if they do not.
  uint64_t bytes;
  GArray *uses; // struct field_use: each field in its order, or the offsets from the lowest.
  // Reads and writes that are in no row, since their offset in an element is not known.
  uint64_t unplaced;
  bool is_whole; // There are none, and the traffic was measured in full.
};

// False if there are no counts by offset: it is no detail build, or nothing accessed the blocks.
bool has_offsets(const struct context *context);

// Sums the host and the device. Free its `uses`.
struct layout layout_of(const struct context *context);

// For each 32nd of a block, the accesses that cover some of it. Returns false if that is not known,
// or if there are none.
bool heat_map(const struct context *context, enum side side, uint64_t heat[PROF_HEAT_BINS]);
