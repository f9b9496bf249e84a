// A set of address ranges that do not overlap. The nodes live in their owners; NULL is empty.
#pragma once

#include "base/compiler.h"

struct range_node {
  uintptr_t start, end; // start < end
  struct range_node *left, *right;
};

void range_set_insert(struct range_node **set, struct range_node *range);
void range_set_remove(struct range_node **set, struct range_node *range);

// Any one range that shares an address with [start, end), or NULL.
struct range_node *range_set_find(struct range_node *set, uintptr_t start, uintptr_t end);
