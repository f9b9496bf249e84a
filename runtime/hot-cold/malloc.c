// The C library's allocation functions: a cold call is served by the cold heap, and any other by the
// program's usual allocator.
#include "cold_heap.h"
#include "next.h"
#include "state.h"

#include <errno.h>

// The drivers name it, to take this file from the archive.
VISIBLE const char __gpu_memprof_cold_malloc = 0;

#define DEFINE(Result, name, parameters)                                                           \
  static Result own_##name parameters;                                                             \
  REPLACEABLE Result name parameters __attribute__((alias("own_" #name)));                         \
  static Result own_##name parameters

// The search for the next function may allocate, and copes with a failure.
#define PASS_ON(name, failure, ...)                                                                \
  __typeof(&name) function = NEXT(name);                                                           \
  return function ? function(__VA_ARGS__) : (failure)

static void *alloc_if_cold(size_t bytes, size_t alignment) {
  return is_cold_call() ? cold_alloc(bytes, alignment) : NULL;
}

DEFINE(void *, malloc, (size_t bytes)) {
  void *block = alloc_if_cold(bytes, 1);
  if (block)
    return block;
  PASS_ON(malloc, NULL, bytes);
}

DEFINE(void *, calloc, (size_t count, size_t each)) {
  size_t bytes;
  void *block = __builtin_mul_overflow(count, each, &bytes) ? NULL : alloc_if_cold(bytes, 1);
  if (block)
    return memset(block, 0, bytes);
  PASS_ON(calloc, NULL, count, each);
}

// jemalloc's operator new calls it, but its operator delete may not call free.
DEFINE(void *, aligned_alloc, (size_t alignment, size_t bytes)) {
  bool is_cold = is_cold_call() && !is_in(__builtin_return_address(0), "libjemalloc");
  void *block = is_cold ? cold_alloc(bytes, alignment) : NULL;
  if (block)
    return block;
  PASS_ON(aligned_alloc, NULL, alignment, bytes);
}

DEFINE(void *, memalign, (size_t alignment, size_t bytes)) {
  void *block = alloc_if_cold(bytes, alignment);
  if (block)
    return block;
  PASS_ON(memalign, NULL, alignment, bytes);
}

DEFINE(int, posix_memalign, (void **result, size_t alignment, size_t bytes)) {
  void *block = alignment < sizeof(void *) ? NULL : alloc_if_cold(bytes, alignment);
  if (block) {
    *result = block;
    return 0;
  }
  PASS_ON(posix_memalign, ENOMEM, result, alignment, bytes);
}

DEFINE(void, free, (void *block)) {
  if (is_cold_block(block)) {
    cold_free(block);
    return;
  }
  void (*function)(void *) = NEXT(free);
  if (function)
    function(block);
}

DEFINE(void, free_sized, (void *block, size_t bytes)) {
  (void)bytes;
  free(block);
}

DEFINE(void, free_aligned_sized, (void *block, size_t alignment, size_t bytes)) {
  (void)alignment;
  (void)bytes;
  free(block);
}

DEFINE(size_t, malloc_usable_size, (void *block)) {
  if (is_cold_block(block))
    return cold_size(block);
  PASS_ON(malloc_usable_size, 0, block);
}

static void *move_block(void *from, void *to, size_t bytes) {
  if (from && to) {
    size_t had_bytes = own_malloc_usable_size(from);
    memcpy(to, from, had_bytes < bytes ? had_bytes : bytes);
    own_free(from);
  }
  return to;
}

DEFINE(void *, realloc, (void *block, size_t bytes)) {
  bool was_cold = is_cold_block(block);
  if (was_cold && bytes <= cold_size(block) && bytes > cold_size(block) / 2)
    return block;
  // What a size of 0 gives is the usual allocator's to say.
  if (was_cold && !bytes) {
    cold_free(block);
    block = NEXT(malloc)(1);
  } else if (was_cold) {
    return move_block(block, own_malloc(bytes), bytes);
  }
  void *cold = alloc_if_cold(bytes, 1);
  if (cold)
    return move_block(block, cold, bytes);
  PASS_ON(realloc, NULL, block, bytes);
}

// mimalloc's own does not go through realloc.
DEFINE(void *, reallocarray, (void *block, size_t count, size_t each)) {
  size_t bytes;
  if (!__builtin_mul_overflow(count, each, &bytes))
    return realloc(block, bytes);
  errno = ENOMEM;
  return NULL;
}

// Cold blocks are made only if every function that takes a block is ours.
__attribute__((constructor(101))) static void start(void) {
#define IS_OURS(name) (is_in_force(name, own_##name) && next_is_known(#name))
  if (IS_OURS(malloc) && IS_OURS(free) && IS_OURS(realloc) && IS_OURS(malloc_usable_size))
    cold_heap_start();
}
