// Counts a region's points. A constraint on one variable shortens the box, and variables that only
// occur as the digits of one number, as in group * size + item, become one variable. That settles
// most kernels. What is left falls into independent parts, or is counted for each value of its
// shortest variable.
#include "gpu/formula/points.h"

enum { STEP_COST = 4 };

// A bit for each variable that the constraint has.
static unsigned variables_of(const struct region *region, size_t index) {
  unsigned variables = 0;
  for (int v = 0; v < VARIABLES; v++)
    if (region->at_most_zero[index].factors[v] && region->extents[v] > 1)
      variables |= 1U << v;
  return variables;
}

static void drop_constraint(struct region *region, size_t index) {
  region->constraint_count--;
  region->at_most_zero[index] = region->at_most_zero[region->constraint_count];
}

// Keeps `extent` values of the variable from `first`, and renumbers them from 0.
static void restrict_variable(struct region *region, int v, int64_t first, int64_t extent) {
  for (size_t i = 0; i < region->constraint_count; i++)
    region->at_most_zero[i].constant += (__int128)region->at_most_zero[i].factors[v] * first;
  region->extents[v] = extent;
}

// Drops the values of a variable that break the constraint whatever the others are. Some point of
// the box must meet it.
static bool shorten(struct region *region, size_t index) {
  const struct affine *constraint = &region->at_most_zero[index];
  __int128 room = -box_min(region, constraint);
  for (int v = 0; v < VARIABLES; v++) {
    __int128 factor = constraint->factors[v];
    __int128 kept = factor ? room / (factor < 0 ? -factor : factor) + 1 : MAX_EXTENT;
    if (kept < region->extents[v]) {
      restrict_variable(region, v, factor < 0 ? region->extents[v] - (int64_t)kept : 0,
                        (int64_t)kept);
      return true;
    }
  }
  return false;
}

static bool are_digits(const struct region *region, int low, int high) {
  bool are_used = false;
  for (size_t i = 0; i < region->constraint_count; i++) {
    const int64_t *factors = region->at_most_zero[i].factors;
    if (factors[high] != (__int128)factors[low] * region->extents[low])
      return false;
    are_used |= factors[low] != 0;
  }
  return are_used && (__int128)region->extents[low] * region->extents[high] < MAX_EXTENT;
}

static bool join_digits(struct region *region) {
  for (int low = 0; low < VARIABLES; low++) {
    for (int high = 0; high < VARIABLES && region->extents[low] > 1; high++) {
      if (region->extents[high] > 1 && are_digits(region, low, high)) {
        region->extents[low] *= region->extents[high];
        region->extents[high] = 1;
        return true;
      }
    }
  }
  return false;
}

enum progress { IS_EMPTY, IS_SIMPLER, IS_SIMPLEST };

// Shortening by a constraint on several variables may keep them from joining, so it comes last.
static enum progress simplify(struct region *region) {
  for (size_t i = 0; i < region->constraint_count; i++) {
    if (box_min(region, &region->at_most_zero[i]) > 0)
      return IS_EMPTY;
    if (box_max(region, &region->at_most_zero[i]) <= 0) {
      drop_constraint(region, i);
      return IS_SIMPLER;
    }
  }
  for (size_t i = 0; i < region->constraint_count; i++)
    if (__builtin_popcount(variables_of(region, i)) == 1 && shorten(region, i))
      return IS_SIMPLER;
  if (join_digits(region))
    return IS_SIMPLER;
  for (size_t i = 0; i < region->constraint_count; i++)
    if (shorten(region, i))
      return IS_SIMPLER;
  return IS_SIMPLEST;
}

// The variables that constraints tie to those of the first.
static unsigned first_part(const struct region *region) {
  unsigned part = variables_of(region, 0);
  for (size_t round = 0; round < region->constraint_count; round++)
    for (size_t i = 0; i < region->constraint_count; i++)
      part |= part & variables_of(region, i) ? variables_of(region, i) : 0;
  return part;
}

static void keep_only(struct region *region, unsigned variables) {
  for (size_t i = region->constraint_count; i--;)
    if (!(variables_of(region, i) & variables))
      drop_constraint(region, i);
  for (int v = 0; v < VARIABLES; v++)
    region->extents[v] = variables >> v & 1 ? region->extents[v] : 1;
}

static bool count_value_by_value(const struct region *region, unsigned part, int64_t *budget,
                                 uint64_t *count) {
  int shortest = __builtin_ctz(part);
  for (int v = 0; v < VARIABLES; v++)
    shortest = part >> v & 1 && region->extents[v] < region->extents[shortest] ? v : shortest;
  if (region->extents[shortest] * STEP_COST > *budget)
    return false;
  *count = 0;
  for (int64_t value = 0; value < region->extents[shortest]; value++) {
    struct region slice = *region;
    keep_only(&slice, part);
    restrict_variable(&slice, shortest, value, 1);
    uint64_t more;
    if (!count_points(&slice, budget, &more) || __builtin_add_overflow(*count, more, count))
      return false;
  }
  return true;
}

bool count_points(const struct region *region, int64_t *budget, uint64_t *count) {
  struct region rest = *region;
  *count = 1;
  while (*count && rest.constraint_count) {
    *budget -= STEP_COST;
    enum progress progress = simplify(&rest);
    if (progress == IS_EMPTY)
      *count = 0;
    if (progress == IS_SIMPLEST && rest.constraint_count) {
      unsigned part = first_part(&rest);
      uint64_t in_part;
      if (!count_value_by_value(&rest, part, budget, &in_part) ||
          __builtin_mul_overflow(*count, in_part, count))
        return false;
      keep_only(&rest, ~part);
    }
    if (*budget < 0)
      return false;
  }
  for (int v = 0; v < VARIABLES; v++)
    if (__builtin_mul_overflow(*count, (uint64_t)rest.extents[v], count))
      return false;
  return true;
}
