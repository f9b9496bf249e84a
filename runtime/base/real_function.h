// The definition that an interposed function would have had without the runtime.
#pragma once

#include "base/compiler.h"

struct real_function {
  const char *name;
  void *address;
};

void *real_function_resolve(struct real_function *symbol);

// The definition of any name that comes after the runtime's, or NULL.
void *next_function(const char *name);

// Looks all of them up, since dlsym must not run in a signal handler or change dlerror() later.
void real_functions_resolve_all(void);

// Whether calls to one of the runtime's exported functions reach it, and no other of that name.
bool comes_from_runtime(const char *name);

// False if libc comes before the runtime, as when a program without it opens a library with it.
bool is_interposed(void);

// False if the program has its own malloc, or if libc's comes first. What the runtime allocates for
// the program must then come from that one, since the program's free will get it.
bool owns_malloc(void);

// A cached result of such a lookup.
enum ownership { OWNERSHIP_UNKNOWN, OWNED_BY_RUNTIME, OWNED_ELSEWHERE };

// The next definition of the function after the runtime's, which is usually libc's.
#define REAL(name)                                                                                 \
  ({                                                                                               \
    static struct real_function real __attribute__((section("real_functions"))) = {#name, NULL};   \
    (__typeof__(&name))(LIKELY(real.address) ? real.address : real_function_resolve(&real));       \
  })
