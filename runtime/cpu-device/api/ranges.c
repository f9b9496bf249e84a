// Sets of address ranges, as treaps whose priorities are a hash of the address.
#include "api/ranges.h"

#include <stddef.h>

static uint64_t priority(const struct range *range) {
  uint64_t mixed = range->start * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15;
}

struct range *find_range(struct range *set, uintptr_t start, uint64_t bytes) {
  while (set && start - set->start >= set->bytes && set->start - start >= bytes)
    set = start < set->start ? set->below : set->above;
  return set;
}

// The link of `parent` under which `range` belongs.
static struct range **link_toward(struct range *parent, const struct range *range) {
  return range->start < parent->start ? &parent->below : &parent->above;
}

void add_range(struct range **set, struct range *range) {
  while (*set && priority(*set) > priority(range))
    set = link_toward(*set, range);
  // The subtree whose place it takes is split into its two children.
  struct range **below = &range->below, **above = &range->above;
  struct range *rest = *set;
  while (rest) {
    if (rest->start < range->start) {
      *below = rest;
      below = &rest->above;
      rest = rest->above;
    } else {
      *above = rest;
      above = &rest->below;
      rest = rest->below;
    }
  }
  *below = NULL;
  *above = NULL;
  *set = range;
}

void remove_range(struct range **set, const struct range *range) {
  while (*set != range)
    set = link_toward(*set, range);
  // Its two children are merged in its place.
  struct range *below = range->below, *above = range->above;
  while (below && above) {
    if (priority(below) > priority(above)) {
      *set = below;
      set = &below->above;
      below = below->above;
    } else {
      *set = above;
      set = &above->below;
      above = above->below;
    }
  }
  *set = below ? below : above;
}
