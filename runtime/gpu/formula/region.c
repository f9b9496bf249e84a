// Bounds affine forms over a region.
#include "gpu/formula/region.h"

#include <stdlib.h>

bool affine_is_constant(const struct affine *form) {
  int64_t any = 0;
  for (int v = 0; v < VARIABLES; v++)
    any |= form->factors[v];
  return !any;
}

struct affine affine_negated(const struct affine *form) {
  struct affine negated = {.constant = -form->constant};
  for (int v = 0; v < VARIABLES; v++)
    negated.factors[v] = -form->factors[v];
  return negated;
}

bool affine_add(struct affine *sum, const struct affine *more, int64_t times) {
  __int128 constant;
  bool overflows = __builtin_mul_overflow(more->constant, (__int128)times, &constant) ||
                   __builtin_add_overflow(sum->constant, constant, &sum->constant);
  for (int v = 0; v < VARIABLES; v++) {
    __int128 factor = sum->factors[v] + (__int128)more->factors[v] * times;
    overflows |= factor > INT64_MAX || factor < -INT64_MAX;
    sum->factors[v] = (int64_t)factor;
  }
  return !overflows;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

bool region_constrain(struct region *region, const struct affine *form) {
  if (region->constraint_count == MAX_CONSTRAINTS)
    return false;
  int64_t divisor = 0;
  for (int v = 0; v < VARIABLES; v++)
    divisor = greatest_common_divisor(divisor, labs(form->factors[v]));
  divisor = divisor ? divisor : 1;
  struct affine *added = &region->at_most_zero[region->constraint_count++];
  added->constant = -floor_divide(-form->constant, divisor);
  for (int v = 0; v < VARIABLES; v++)
    added->factors[v] = form->factors[v] / divisor;
  return true;
}

__int128 box_max(const struct region *region, const struct affine *form) {
  __int128 most = form->constant;
  for (int v = 0; v < VARIABLES; v++)
    if (form->factors[v] > 0)
      most += (__int128)form->factors[v] * (region->extents[v] - 1);
  return most;
}

__int128 box_min(const struct region *region, const struct affine *form) {
  struct affine negated = affine_negated(form);
  return -box_max(region, &negated);
}

// A form less a multiple of a constraint is nowhere below the form, and may have a lower maximum
// over the box. This tries the multiples that cancel a variable, and returns whether one helped.
static bool lower_the_bound(const struct region *region, struct affine *bound, __int128 *most) {
  struct affine start = *bound;
  bool has_lowered = false;
  for (size_t i = 0; i < region->constraint_count; i++) {
    const struct affine *constraint = &region->at_most_zero[i];
    for (int v = 0; v < VARIABLES; v++) {
      int64_t times = constraint->factors[v] ? start.factors[v] / constraint->factors[v] : 0;
      struct affine candidate = start;
      if (times <= 0 || !affine_add(&candidate, constraint, -times) ||
          box_max(region, &candidate) >= *most)
        continue;
      *bound = candidate;
      *most = box_max(region, bound);
      has_lowered = true;
    }
  }
  return has_lowered;
}

__int128 region_max(const struct region *region, const struct affine *form) {
  struct affine bound = *form;
  __int128 most = box_max(region, form);
  for (size_t round = 0; round < region->constraint_count; round++)
    if (affine_is_constant(&bound) || !lower_the_bound(region, &bound, &most))
      break;
  return most;
}

__int128 region_min(const struct region *region, const struct affine *form) {
  struct affine negated = affine_negated(form);
  return -region_max(region, &negated);
}
