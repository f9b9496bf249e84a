// Sets of address ranges that do not overlap. A range is the first member of what it stands for.
#pragma once

#include <stdint.h>

typedef struct range {
  uintptr_t start;
  uint64_t bytes; // At least 1.
  struct range *below, *above;
} range_t;

// Returns a range that overlaps the given one, or NULL.
range_t *find_range(range_t *set, uintptr_t start, uint64_t bytes);
void add_range(range_t **set, range_t *range);
void remove_range(range_t **set, const range_t *range);
