// A set of address ranges that do not overlap. The nodes live in their owners; NULL is empty.
#pragma once

#include "base/base.h"

struct range {
  uintptr_t start, end; // start < end
  struct range *left, *right;
};

void ranges_insert(struct range **set, struct range *range);
void ranges_remove(struct range **set, struct range *range);

// Any one range that shares an address with [start, end), or NULL.
struct range *ranges_find(struct range *set, uintptr_t start, uintptr_t end);
