// Matches the contexts of two profiles by function, so that lines that moved still match.
#pragma once

#include "analysis/measures.h"

// One context before and after. The side of a profile that lacks it has no stack, and zero figures.
struct pair {
  struct context sides[2];
};

// Returns a new array of struct pair. They borrow their stacks from the profiles.
GArray *match_contexts(const struct profile *before, const struct profile *after);
