// Matches the contexts of two profiles by function, so that lines that moved still match.
#pragma once

#include "analysis/measures.h"

// One context before and after. The side of a profile that lacks it has no stack, and zero figures.
struct pair {
  struct context sides[2];
};

// Returns a new array of struct pair. They borrow their stacks from the profiles.
GArray *match_contexts(const struct profile *before, const struct profile *after);

// The side whose stack stands for both: the later, if it has one.
const struct context *shown_side(const struct pair *pair);
// "new", "gone" or "".
const char *presence_text(const struct pair *pair);

// Whether both profiles have a measure at all, and whether both sides of one pair do.
bool both_measured(struct profile *const *sides, enum measure_id id);
bool pair_is_known(const struct pair *pair, const struct measure *measure);

struct total_pair {
  struct short_text name;
  const struct measure *measure;
  uint64_t values[2];
};

// Returns a new array of struct total_pair: the spaces' peaks, and the sums that both measured.
GArray *compare_totals(struct profile *const *sides);
