// Sets of address ranges, as treaps whose priorities are a hash of the address.
#include "api/ranges.h"

static uint64_t priority(const range_t *range) {
  uint64_t mixed = range->start * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
}

range_t *find_range(range_t *set, uintptr_t start, uint64_t bytes) {
  while (set && start - set->start >= set->bytes && set->start - start >= bytes)
    set = start < set->start ? set->below : set->above;
  return set;
}

static range_t **toward(range_t *parent, const range_t *range) {
  return range->start < parent->start ? &parent->below : &parent->above;
}

void add_range(range_t **set, range_t *range) {
  while (*set && priority(*set) > priority(range))
    set = toward(*set, range);
  range_t **below = &range->below, **above = &range->above;
  for (range_t *rest = *set; rest;) {
    range_t ***side = rest->start < range->start ? &below : &above;
    **side = rest;
    *side = toward(rest, range);
    rest = **side;
  }
  *below = *above = 0;
  *set = range;
}

void remove_range(range_t **set, const range_t *range) {
  while (*set != range)
    set = toward(*set, range);
  range_t *below = range->below, *above = range->above;
  while (below && above) {
    range_t **higher = priority(below) > priority(above) ? &below : &above;
    *set = *higher;
    set = toward(*higher, range);
    *higher = *set;
  }
  *set = below ? below : above;
}
