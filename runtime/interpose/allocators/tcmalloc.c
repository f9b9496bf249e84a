// tcmalloc's own entry points, which are the standard functions under other names.
#include "interpose/allocators/foreign.h"

#include <malloc.h>
#include <stdlib.h>

void *_Znwm(size_t bytes);
void *_ZnwmSt11align_val_t(size_t bytes, size_t alignment);

// Their further parameters, such as a size or std::nothrow, are ignored.
#define FREE(name)                                                                                 \
  EXPORT void name(void *pointer) {                                                                \
    deallocate(CALL_SITE(#name), pointer);                                                         \
  }
#define ALLOCATE(name)                                                                             \
  EXPORT void *name(size_t bytes) {                                                                \
    return allocate(CALL_SITE(#name), bytes, 0, false);                                            \
  }
#define ALLOCATE_ALIGNED(name)                                                                     \
  EXPORT void *name(size_t bytes, size_t to) {                                                     \
    return allocate(CALL_SITE(#name), bytes, to, false);                                           \
  }

// clang-format off
ALLOCATE(tc_malloc)
ALLOCATE(tc_malloc_skip_new_handler)
ALLOCATE(tc_new_nothrow)
ALLOCATE(tc_newarray_nothrow)
ALLOCATE_ALIGNED(tc_new_aligned_nothrow)
ALLOCATE_ALIGNED(tc_newarray_aligned_nothrow)

SAME_AS(void *, tc_calloc, (size_t count, size_t each), calloc(count, each))
SAME_AS(void *, tc_realloc, (void *pointer, size_t bytes), realloc(pointer, bytes))
SAME_AS(void *, tc_memalign, (size_t to, size_t bytes), memalign(to, bytes))
SAME_AS(int, tc_posix_memalign, (void **out, size_t to, size_t bytes), posix_memalign(out, to, bytes))
SAME_AS(void *, tc_valloc, (size_t bytes), valloc(bytes))
SAME_AS(void *, tc_pvalloc, (size_t bytes), pvalloc(bytes))
SAME_AS(size_t, tc_malloc_size, (void *pointer), malloc_usable_size(pointer))
SAME_AS(size_t, tc_nallocx, (size_t bytes), bytes)
SAME_AS(void *, tc_new, (size_t bytes), _Znwm(bytes))
SAME_AS(void *, tc_newarray, (size_t bytes), _Znwm(bytes))
SAME_AS(void *, tc_new_aligned, (size_t bytes, size_t to), _ZnwmSt11align_val_t(bytes, to))
SAME_AS(void *, tc_newarray_aligned, (size_t bytes, size_t to), _ZnwmSt11align_val_t(bytes, to))

FREE(tc_free)
FREE(tc_cfree)
FREE(tc_free_sized)
FREE(tc_delete)
FREE(tc_delete_sized)
FREE(tc_delete_nothrow)
FREE(tc_delete_aligned)
FREE(tc_delete_sized_aligned)
FREE(tc_delete_aligned_nothrow)
FREE(tc_deletearray)
FREE(tc_deletearray_sized)
FREE(tc_deletearray_nothrow)
FREE(tc_deletearray_aligned)
FREE(tc_deletearray_sized_aligned)
FREE(tc_deletearray_aligned_nothrow)
// clang-format on
