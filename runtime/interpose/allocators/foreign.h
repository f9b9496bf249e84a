// What the entry points of other allocators share. They all serve blocks from the runtime's heap, so
// that free takes any of them. A block from a feature that is left to the allocator, such as an
// arena, is foreign, and goes back to it.
#pragma once

#include "base/real_function.h"
#include "host/allocator.h"

static inline bool is_foreign(const void *pointer) {
  return pointer && !in_heap_zones((uintptr_t)pointer);
}

// The allocator's own function, or NULL if it is not loaded. Unlike REAL, it costs nothing at the
// start of a program that does not use it.
#define ALLOCATORS_OWN(name)                                                                       \
  ({                                                                                               \
    static __typeof__(&name) _Atomic function;                                                     \
    if (!function)                                                                                 \
      function = (__typeof__(&name))next_function(#name);                                          \
    (__typeof__(&name))function;                                                                   \
  })

// Leaves the calling function, through the allocator's own, if the condition holds and it is loaded.
#define PASS_ON_IF(condition, name, ...)                                                           \
  do {                                                                                             \
    __typeof__(&name) own = (condition) ? ALLOCATORS_OWN(name) : NULL;                             \
    if (own)                                                                                       \
      return own(__VA_ARGS__);                                                                     \
  } while (0)

// Like realloc, but a size of 0 gives a block too. `alignment` is a power of two, or 0.
void *resize_block(const struct call_site *site, void *pointer, size_t bytes, size_t alignment,
                   bool zeroes_rest);

// Defines a function that only calls one of the runtime's. Stacks leave the runtime's frames out.
#define SAME_AS(Result, name, parameters, call)                                                    \
  EXPORT Result name parameters {                                                                  \
    return call;                                                                                   \
  }
