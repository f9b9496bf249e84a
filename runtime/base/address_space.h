// Maps memory at fixed addresses in the runtime's zones. The zones are not reserved, so `ulimit -v`
// sees only what is in use. All of these keep errno.
#pragma once

#include "base/compiler.h"

static inline bool in_heap_zones(uintptr_t address) {
  return address - ZONE_CLASSES < ZONE_END - ZONE_CLASSES;
}

enum map_result { MAP_DONE, MAP_TAKEN, MAP_NO_MEMORY };

// Maps fresh memory at exactly `address`.
enum map_result zone_map(uintptr_t address, size_t bytes, int extra_flags);

void zone_unmap(uintptr_t address, size_t bytes);

// Calls madvise, and returns whether that worked.
bool pages_advise(uintptr_t address, size_t bytes, int advice);

// Gives the pages back to the kernel; anonymous ones read as zero afterwards.
bool pages_discard(uintptr_t address, size_t bytes);

// Asks the kernel, so it never faults.
bool page_is_readable(uintptr_t address);
