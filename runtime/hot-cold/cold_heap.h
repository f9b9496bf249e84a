// A heap for cold blocks, on pages that hold nothing else.
#pragma once

#include "base/linkage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COLD_HEAP_BYTES ((uintptr_t)64 << 30)
extern _Atomic uintptr_t cold_heap_base OWN_NAME(cold_heap_base);

static inline bool is_cold_block(const void *block) {
  return __builtin_expect((uintptr_t)block - cold_heap_base < COLD_HEAP_BYTES, 0);
}

void cold_heap_start(void) OWN_NAME(cold_heap_start);

// Returns NULL where the usual allocator should serve.
void *cold_alloc(size_t bytes, size_t alignment) OWN_NAME(cold_alloc);
void cold_free(void *block) OWN_NAME(cold_free);
size_t cold_size(const void *block) OWN_NAME(cold_size);
