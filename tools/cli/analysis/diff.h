// Matches the contexts of two profiles by function, so that lines that moved still match.
#pragma once

#include "analysis/measures.h"

// Either side has no stack, and zeros for figures, if that profile has no such context.
struct pair {
  struct context sides[2];
};

// Returns a new array of struct pair. They borrow their stacks from the profiles.
GArray *match_contexts(const struct profile *before, const struct profile *after);
