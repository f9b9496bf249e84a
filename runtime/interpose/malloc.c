// libc's allocation functions, each with glibc's behaviour at the edges.

#include "base/real_function.h"
#include "base/reentrancy.h"
#include "heap/heap.h"
#include "host/alloc_errors.h"
#include "host/allocator.h"
#include "options/options.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static bool is_power_of_two(size_t value) {
  return value && !(value & (value - 1));
}

EXPORT void *malloc(size_t bytes) {
  return allocate(CALL_SITE("malloc"), bytes, 0, false);
}

EXPORT void free(void *pointer) {
  deallocate(CALL_SITE("free"), pointer);
}

EXPORT void cfree(void *pointer) __attribute__((alias("free")));
EXPORT void free_sized(void *pointer, size_t bytes) __attribute__((alias("free")));
EXPORT void free_aligned_sized(void *pointer, size_t alignment, size_t bytes)
    __attribute__((alias("free")));

EXPORT void *calloc(size_t count, size_t each) {
  size_t bytes;
  if (__builtin_mul_overflow(count, each, &bytes))
    return allocation_failed(CALL_SITE("calloc"), ENOMEM, "calloc-overflow", count);
  return allocate(CALL_SITE("calloc"), bytes, 0, true);
}

static void *resize(const struct call_site *site, void *pointer, size_t bytes) {
  if (!pointer)
    return allocate(site, bytes, 0, false);
  if (!in_heap_zones((uintptr_t)pointer))
    return REAL(realloc)(pointer, bytes);
  return reallocate(site, pointer, bytes);
}

EXPORT void *realloc(void *pointer, size_t bytes) {
  return resize(CALL_SITE("realloc"), pointer, bytes);
}

EXPORT void *reallocarray(void *pointer, size_t count, size_t each) {
  size_t bytes;
  if (__builtin_mul_overflow(count, each, &bytes))
    return allocation_failed(CALL_SITE("reallocarray"), ENOMEM, "reallocarray-overflow", count);
  return owns_malloc() ? resize(CALL_SITE("reallocarray"), pointer, bytes)
                       : realloc(pointer, bytes);
}

// An alignment that is no power of two is raised to the next.
static void *allocate_aligned(const struct call_site *site, size_t alignment, size_t bytes) {
  if (alignment > SIZE_MAX / 2 + 1)
    return allocation_failed(site, EINVAL, "invalid-allocation-alignment", alignment);
  if (alignment && !is_power_of_two(alignment)) {
    if (!options.allocator_may_return_null)
      return allocation_failed(site, EINVAL, "invalid-allocation-alignment", alignment);
    alignment = (size_t)2 << (63 - __builtin_clzll(alignment));
  }
  return allocate(site, bytes, alignment, false);
}

EXPORT void *memalign(size_t alignment, size_t bytes) {
  return allocate_aligned(CALL_SITE("memalign"), alignment, bytes);
}

EXPORT void *aligned_alloc(size_t alignment, size_t bytes) {
  // glibc refuses these from 2.38 on, so its answer decides.
  if (!is_power_of_two(alignment) && options.allocator_may_return_null) {
    void *trial = REAL(aligned_alloc)(alignment, 1);
    if (!trial)
      return NULL;
    REAL(free)(trial);
  }
  return allocate_aligned(CALL_SITE("aligned_alloc"), alignment, bytes);
}

EXPORT int posix_memalign(void **result, size_t alignment, size_t bytes) {
  if (!is_power_of_two(alignment) || alignment % sizeof(void *)) {
    allocation_failed(CALL_SITE("posix_memalign"), errno, "invalid-posix-memalign-alignment",
                      alignment);
    return EINVAL;
  }
  void *pointer = allocate(CALL_SITE("posix_memalign"), bytes, alignment, false);
  if (!pointer)
    return ENOMEM;
  *result = pointer;
  return 0;
}

EXPORT void *valloc(size_t bytes) {
  return allocate(CALL_SITE("valloc"), bytes, PAGE_BYTES, false);
}

EXPORT void *pvalloc(size_t bytes) {
  if (bytes > SIZE_MAX - PAGE_BYTES)
    return allocation_failed(CALL_SITE("pvalloc"), ENOMEM, "pvalloc-overflow", bytes);
  return allocate(CALL_SITE("pvalloc"), round_up(max_u64(bytes, 1), PAGE_BYTES), PAGE_BYTES, false);
}

EXPORT size_t malloc_usable_size(void *pointer) {
  if (!in_heap_zones((uintptr_t)pointer))
    return REAL(malloc_usable_size)(pointer);
  return allocated_bytes(pointer);
}

EXPORT void __sanitizer_purge_allocator(void) {
  for (struct heap *heap = first_heap(); heap && !guard_is_held(); heap = heap->next) {
    guarded_biased_take(&heap->shard.lock);
    heap_purge(heap);
    guarded_biased_drop(&heap->shard.lock);
  }
}

EXPORT int malloc_trim(size_t padding) {
  __sanitizer_purge_allocator();
  return REAL(malloc_trim)(padding);
}
