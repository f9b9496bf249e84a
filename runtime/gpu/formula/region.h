// A set of work-items and turns of loops: the points of a box that meet some affine constraints.
#pragma once

#include "abi/kernel_plan.h"
#include "base/compiler.h"

// The variables are the ids on each axis, and the turn of the loop at each depth.
enum {
  FIRST_ITEM_VARIABLE = 0,
  FIRST_GROUP_VARIABLE = 3,
  FIRST_TURN_VARIABLE = 6,
  VARIABLES = FIRST_TURN_VARIABLE + GPU_MAX_LOOP_DEPTH,
  MAX_CONSTRAINTS = 20,
};
// With extents below this, no sum of products overflows 128 bits.
#define MAX_EXTENT (INT64_C(1) << 48)

struct affine {
  __int128 constant;
  int64_t factors[VARIABLES];
};

struct region {
  int64_t extents[VARIABLES]; // Each variable runs from 0 to below its extent.
  size_t constraint_count;
  struct affine at_most_zero[MAX_CONSTRAINTS];
};

bool affine_is_constant(const struct affine *form);
struct affine affine_negated(const struct affine *form);

// Returns false if a factor overflows.
bool affine_add(struct affine *sum, const struct affine *more, int64_t times);

// Keeps the points where `form` is at most 0. Returns false if the region has no room for that.
bool region_constrain(struct region *region, const struct affine *form);

// No point's value is beyond these. They may be further out than any point's.
__int128 region_max(const struct region *region, const struct affine *form);
__int128 region_min(const struct region *region, const struct affine *form);

// Of the box alone.
__int128 box_max(const struct region *region, const struct affine *form);
__int128 box_min(const struct region *region, const struct affine *form);

static inline __int128 floor_divide(__int128 value, __int128 positive) {
  return value / positive - (value % positive < 0);
}
