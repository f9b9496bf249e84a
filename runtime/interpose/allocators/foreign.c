// Resizes blocks in the ways that realloc cannot.
#include "interpose/allocators/foreign.h"

#include "heap/heap.h"
#include "host/escapes.h"

#include <string.h>

void *resize_block(const struct call_site *site, void *pointer, size_t bytes, size_t alignment,
                   bool zeroes_rest) {
  if (pointer && bytes && alignment <= MIN_ALIGNMENT && !zeroes_rest)
    return reallocate(site, pointer, bytes);
  void *moved = allocate(site, bytes, alignment, zeroes_rest);
  struct heap_block old;
  if (moved && find_block(pointer, &old)) {
    note_escape(old);
    REAL(memcpy)(moved, pointer, min_u64(bytes, heap_block_bytes(old)));
  }
  if (moved)
    deallocate(site, pointer);
  return moved;
}
