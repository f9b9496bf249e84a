// Finds the allocator that the program would use without us.
#pragma once

#include "base/linkage.h"

#include <stdbool.h>

// NULL if there is none, and for a call that the search itself makes.
void *find_next(const char *name) OWN_NAME(find_next);

// The same, but never another copy of ours.
void *find_foreign(const char *name) OWN_NAME(find_foreign);

// Whether the name of the file that holds `address` starts with `library`.
bool is_in(const void *address, const char *library) OWN_NAME(is_in);

// Whether the next `name` is of an allocator that need not see every block, as a profiler must.
bool next_is_known(const char *name) OWN_NAME(next_is_known);

// The next definition of a function, which is looked up once.
#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static __typeof(&name) _Atomic cached;                                                         \
    __typeof(&name) next = cached;                                                                 \
    if (__builtin_expect(!next, 0)) {                                                              \
      next = (__typeof(&name))find_next(#name);                                                    \
      cached = next;                                                                               \
    }                                                                                              \
    next;                                                                                          \
  })

// Whether calls of a replaceable function reach our definition. The compiler must not decide that.
static inline bool is_in_force(const void *volatile function, const void *ours) {
  return function == ours;
}
