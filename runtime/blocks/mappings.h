// The program's anonymous mappings, which are the space `mapped`. They are apart from the tracked
// blocks, because any part of one can be given back, and pinned memory or a pool can lie in one.
#pragma once

#include "base/call_site.h"
#include "heap/live_blocks.h"

// Sizes are whole pages. None of these may be called with the guard held.
void mapping_open(const struct call_site *site, uintptr_t start, uint64_t bytes);
// Call it before the pages go, and for any mapping that replaces them.
void mappings_remove(uintptr_t start, uint64_t bytes);

// Calls `remap`, which returns the new address or MAP_FAILED. If it works on one of the program's
// mappings, the result is a new allocation, as that of realloc is.
struct remap_request {
  void *old_start, *wanted_start;
  uint64_t old_bytes, bytes;
  int flags;
};
void *mapping_remap(const struct call_site *site, const struct remap_request *request,
                    void *(*remap)(const struct remap_request *));

// Labels the mapping that holds `address`, if there is one.
void mapping_label(uintptr_t address, const char *label);

// Visits those of which some part is still mapped. Takes the registry's lock.
void mappings_visit(block_visitor visit, void *data);
