// Sets of address ranges that do not overlap. A range is the first member of what it stands for.
#pragma once

#include <stdint.h>

struct range {
  uintptr_t start;
  uint64_t bytes; // At least 1.
  struct range *below, *above;
};

// Returns a range that overlaps the given one, or NULL.
struct range *find_range(struct range *set, uintptr_t start, uint64_t bytes);
void add_range(struct range **set, struct range *range);
void remove_range(struct range **set, const struct range *range);
