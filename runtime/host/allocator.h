// Allocates and frees the program's blocks, and accounts for them.
#pragma once

#include "base/call_site.h"
#include "heap/chunk.h"

// `alignment` is a power of two, or 0 for malloc's. A failure returns NULL and sets errno.
void *allocate(const struct site *site, uint64_t bytes, uint64_t alignment, bool zeroed);

// Takes any pointer that the program may pass to free.
void deallocate(const struct site *site, void *pointer);

// For a pointer into the heap's zones. A failure leaves the block as it was.
void *reallocate(const struct site *site, void *pointer, uint64_t bytes);

// Finds the live block that starts at `pointer`.
ALWAYS_INLINE bool find_block(const void *pointer, struct place *place) {
  return in_heap_zones((uintptr_t)pointer) && place_of((uintptr_t)pointer, place) &&
         place->address == (uintptr_t)pointer && place->slot->flags & SLOT_LIVE;
}
