// mimalloc's own entry points. Its heaps, and blocks that are aligned at an offset, are left to it.
#include "interpose/allocators/foreign.h"

#include <stdlib.h>
#include <string.h>

void *_Znwm(size_t bytes);
void *_ZnwmSt11align_val_t(size_t bytes, size_t alignment);

// A product that overflows is a size that no allocation can have.
static size_t product(size_t count, size_t each) {
  size_t bytes;
  return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes;
}

static bool is_alignment(size_t value) {
  return value && !(value & (value - 1));
}

#define UNWRAP(...) __VA_ARGS__

#define ALLOCATE(name, parameters, size, align, zeroed)                                            \
  EXPORT void *name parameters {                                                                   \
    return is_alignment(align) ? allocate(CALL_SITE(#name), size, align, zeroed) : NULL;           \
  }

#define RESIZE(name, parameters, arguments, size, align, zeroed)                                   \
  EXPORT void *name parameters {                                                                   \
    PASS_ON_IF(is_foreign(pointer), name, UNWRAP arguments);                                       \
    return is_alignment(align) ? resize_block(CALL_SITE(#name), pointer, size, align, zeroed)      \
                               : NULL;                                                             \
  }

// mimalloc would take one of our blocks for its own, so that one stays ours.
#define RESIZE_IN_HEAP(name, parameters, arguments, size, align, zeroed)                           \
  EXPORT void *name(void *heap, UNWRAP parameters) {                                               \
    PASS_ON_IF(!pointer || is_foreign(pointer), name, heap, UNWRAP arguments);                     \
    return is_alignment(align) ? resize_block(CALL_SITE(#name), pointer, size, align, zeroed)      \
                               : NULL;                                                             \
  }

#define RESIZE_BOTH(name, ...)                                                                     \
  RESIZE(mi_##name, __VA_ARGS__) RESIZE_IN_HEAP(mi_heap_##name, __VA_ARGS__)

#define FREE(name, parameters, arguments)                                                          \
  EXPORT void name parameters {                                                                    \
    PASS_ON_IF(is_foreign(pointer), name, UNWRAP arguments);                                       \
    deallocate(CALL_SITE(#name), pointer);                                                         \
  }

#define SIZE_OF(name)                                                                              \
  EXPORT size_t name(const void *pointer) {                                                        \
    PASS_ON_IF(is_foreign(pointer), name, pointer);                                                \
    return allocated_bytes(pointer);                                                               \
  }

// clang-format off
ALLOCATE(mi_malloc, (size_t bytes), bytes, 1, false)
ALLOCATE(mi_malloc_small, (size_t bytes), bytes, 1, false)
ALLOCATE(mi_new_nothrow, (size_t bytes), bytes, 1, false)
ALLOCATE(mi_zalloc, (size_t bytes), bytes, 1, true)
ALLOCATE(mi_zalloc_small, (size_t bytes), bytes, 1, true)
ALLOCATE(mi_mallocn, (size_t count, size_t each), product(count, each), 1, false)
ALLOCATE(mi_calloc, (size_t count, size_t each), product(count, each), 1, true)
ALLOCATE(mi_valloc, (size_t bytes), bytes, PAGE_BYTES, false)
ALLOCATE(mi_malloc_aligned, (size_t bytes, size_t to), bytes, to, false)
ALLOCATE(mi_new_aligned_nothrow, (size_t bytes, size_t to), bytes, to, false)
ALLOCATE(mi_zalloc_aligned, (size_t bytes, size_t to), bytes, to, true)
ALLOCATE(mi_calloc_aligned, (size_t count, size_t each, size_t to), product(count, each), to, true)
ALLOCATE(mi_memalign, (size_t to, size_t bytes), bytes, to, false)
ALLOCATE(mi_aligned_alloc, (size_t to, size_t bytes), bytes, to, false)

RESIZE_BOTH(realloc, (void *pointer, size_t bytes), (pointer, bytes), bytes, 1, false)
RESIZE_BOTH(rezalloc, (void *pointer, size_t bytes), (pointer, bytes), bytes, 1, true)
RESIZE_BOTH(reallocn, (void *pointer, size_t count, size_t each), (pointer, count, each),
            product(count, each), 1, false)
RESIZE_BOTH(recalloc, (void *pointer, size_t count, size_t each), (pointer, count, each),
            product(count, each), 1, true)
RESIZE_BOTH(realloc_aligned, (void *pointer, size_t bytes, size_t to), (pointer, bytes, to),
            bytes, to, false)
RESIZE_BOTH(rezalloc_aligned, (void *pointer, size_t bytes, size_t to), (pointer, bytes, to),
            bytes, to, true)
RESIZE_BOTH(recalloc_aligned, (void *pointer, size_t count, size_t each, size_t to),
            (pointer, count, each, to), product(count, each), to, true)
RESIZE(mi_reallocarray, (void *pointer, size_t count, size_t each), (pointer, count, each),
       product(count, each), 1, false)
RESIZE(mi_new_realloc, (void *pointer, size_t bytes), (pointer, bytes), bytes, 1, false)
RESIZE(mi_new_reallocn, (void *pointer, size_t count, size_t each), (pointer, count, each),
       product(count, each), 1, false)

FREE(mi_free, (void *pointer), (pointer))
FREE(mi_cfree, (void *pointer), (pointer))
FREE(mi_free_size, (void *pointer, size_t bytes), (pointer, bytes))
FREE(mi_free_aligned, (void *pointer, size_t to), (pointer, to))
FREE(mi_free_size_aligned, (void *pointer, size_t bytes, size_t to), (pointer, bytes, to))

SIZE_OF(mi_usable_size)
SIZE_OF(mi_malloc_size)
SIZE_OF(mi_malloc_usable_size)
// clang-format on

EXPORT void *mi_reallocf(void *pointer, size_t bytes) {
  PASS_ON_IF(is_foreign(pointer), mi_reallocf, pointer, bytes);
  void *moved = resize_block(CALL_SITE("mi_reallocf"), pointer, bytes, 1, false);
  if (!moved)
    deallocate(CALL_SITE("mi_reallocf"), pointer);
  return moved;
}

EXPORT void *mi_expand(void *pointer, size_t bytes) {
  PASS_ON_IF(is_foreign(pointer), mi_expand, pointer, bytes);
  return bytes <= allocated_bytes(pointer) ? pointer : NULL;
}

// These behave as the standard functions that they are named after.
SAME_AS(void *, mi_new, (size_t bytes), _Znwm(bytes))
SAME_AS(void *, mi_new_n, (size_t count, size_t each), _Znwm(product(count, each)))
SAME_AS(void *, mi_new_aligned, (size_t bytes, size_t to), _ZnwmSt11align_val_t(bytes, to))
SAME_AS(char *, mi_strdup, (const char *text), text ? strdup(text) : NULL)
SAME_AS(char *, mi_strndup, (const char *text, size_t limit), text ? strndup(text, limit) : NULL)
SAME_AS(int, mi_posix_memalign, (void **result, size_t to, size_t bytes),
        posix_memalign(result, to, bytes))
