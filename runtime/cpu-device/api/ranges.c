// Sets of address ranges, as treaps whose priorities are a hash of the address.
#include "api/ranges.h"

static uint64_t priority(const struct range *range) {
  uint64_t mixed = range->start * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
}

struct range *find_range(struct range *set, uintptr_t start, uint64_t bytes) {
  while (set && start - set->start >= set->bytes && set->start - start >= bytes)
    set = start < set->start ? set->below : set->above;
  return set;
}

static struct range **toward(struct range *parent, const struct range *range) {
  return range->start < parent->start ? &parent->below : &parent->above;
}

void add_range(struct range **set, struct range *range) {
  while (*set && priority(*set) > priority(range))
    set = toward(*set, range);
  struct range **below = &range->below, **above = &range->above;
  for (struct range *rest = *set; rest;) {
    struct range ***side = rest->start < range->start ? &below : &above;
    **side = rest;
    *side = toward(rest, range);
    rest = **side;
  }
  *below = *above = 0;
  *set = range;
}

void remove_range(struct range **set, const struct range *range) {
  while (*set != range)
    set = toward(*set, range);
  struct range *below = range->below, *above = range->above;
  while (below && above) {
    struct range **higher = priority(below) > priority(above) ? &below : &above;
    *set = *higher;
    set = toward(*higher, range);
    *higher = *set;
  }
  *set = below ? below : above;
}
