// Allocates and frees the program's blocks, and accounts for them.
#pragma once

#include "base/call_site.h"
#include "base/real_function.h"
#include "heap/heap.h"
#include "host/hooks.h"

#include "heap/chunk.h"
#include <string.h>

enum { SMALL_ALLOCATION_BYTES = 16 << 10 };

void *allocate_small(struct call_site site, uint64_t bytes);
void *allocate_slowly(const struct call_site *site, uint64_t bytes, uint64_t alignment,
                      bool zeroed);

// `alignment` is a power of two, or 0 for malloc's. A failure returns NULL and sets errno.
ALWAYS_INLINE void *allocate(const struct call_site *site, uint64_t bytes, uint64_t alignment,
                             bool zeroed) {
  // A hook must see the block already cleared.
  if (UNLIKELY(bytes >= SMALL_ALLOCATION_BYTES || alignment > MIN_ALIGNMENT ||
               (zeroed && hooks_are_set())))
    return allocate_slowly(site, bytes, alignment, zeroed);
  void *block = allocate_small(*site, bytes);
  PREVENT_TAIL_CALL();
  return zeroed && block ? REAL(memset)(block, 0, bytes) : block;
}

// Takes any pointer that the program may pass to free.
void deallocate(const struct call_site *site, void *pointer);

// realloc, for a pointer into the heap's zones. A failure leaves the block as it was.
void *reallocate(const struct call_site *site, void *pointer, uint64_t bytes);

// The size that was asked for, or 0 if no live block starts at `pointer`.
uint64_t allocated_bytes(const void *pointer);
