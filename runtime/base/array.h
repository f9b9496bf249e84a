// A growing array in internal memory. All zeros is an empty one.
#pragma once

#include "base/internal_alloc.h"

struct array {
  void *items;
  size_t count, capacity_bytes;
};

// Adds `count` zeroed items and returns the first, or NULL when there is no memory.
void *array_grow(struct array *array, size_t item_bytes, size_t count);
void array_release(struct array *array);
