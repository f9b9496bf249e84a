// Allocates and frees the program's blocks, and accounts for them.
#pragma once

#include "base/call_site.h"
#include "heap/chunk.h"

// `alignment` is a power of two, or 0 for malloc's. A failure returns NULL and sets errno.
void *allocate(const struct call_site *site, uint64_t bytes, uint64_t alignment, bool zeroed);

// Takes any pointer that the program may pass to free.
void deallocate(const struct call_site *site, void *pointer);

// realloc, for a pointer into the heap's zones. A failure leaves the block as it was.
void *reallocate(const struct call_site *site, void *pointer, uint64_t bytes);

// The size that was asked for, or 0 if no live block starts at `pointer`.
uint64_t allocated_bytes(const void *pointer);
