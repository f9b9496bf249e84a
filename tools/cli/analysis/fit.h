// Chooses the cheapest set of things to take off the devices, so that the rest always fits.
#pragma once

#include "support/arrays.h"

#include <stdint.h>

// Memory that is held on some devices from one step of the run to another.
struct holding {
  size_t item; // What it is moved with, or NO_ITEM.
  uint64_t bytes, start, end;
  uint64_t devices; // A bit for each.
};
#define NO_ITEM SIZE_MAX

struct fit_item {
  uint64_t cost;
  bool is_chosen;
};

// The most that one device holds at once, without the chosen items.
uint64_t fit_peak(const GArray *holdings, const struct fit_item *items);

// Chooses among the items, which must reach the limit if all are chosen. Of two sets that cost the
// same it takes the one that moves less. Returns false if the search was cut short, and a cheaper
// set may exist.
bool fit_choose(const GArray *holdings, struct fit_item *items, size_t count, uint64_t limit);
