// The program's own malloc and free hooks, of <sanitizer/allocator_interface.h>.
#pragma once

#include "base/compiler.h"

void __sanitizer_malloc_hook(const volatile void *pointer, size_t bytes) __attribute__((weak));
void __sanitizer_free_hook(const volatile void *pointer) __attribute__((weak));
int __sanitizer_ignore_free_hook(const volatile void *pointer) __attribute__((weak));

// Whether any may be set. It starts true, until the first call has looked at the three above.
extern atomic_bool hooks_may_be_set;

void hooks_run_alloc(const void *pointer, size_t bytes);
bool hooks_run_free(const void *pointer);

ALWAYS_INLINE bool hooks_are_set(void) {
  return UNLIKELY(atomic_load_explicit(&hooks_may_be_set, memory_order_relaxed));
}

ALWAYS_INLINE void hooks_note_alloc(const void *pointer, size_t bytes) {
  if (hooks_are_set())
    hooks_run_alloc(pointer, bytes);
}

ALWAYS_INLINE bool hooks_allow_free(const void *pointer) {
  return !hooks_are_set() || hooks_run_free(pointer);
}
