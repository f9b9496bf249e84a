// The definition that an interposed function would have had without the runtime.
#pragma once

#include "base/base.h"

struct next_symbol {
  const char *name;
  void *address;
};

void *next_resolve(struct next_symbol *symbol);

// Looks all of them up, since dlsym must not run in a signal handler or change dlerror() later.
void next_resolve_all(void);

// Whether calls to one of the runtime's exported functions reach it, and no other of that name.
bool comes_from_runtime(const char *name);

// False if libc comes before the runtime, as when a program without it opens a library with it.
bool is_interposed(void);

#define NEXT(name)                                                                                 \
  ({                                                                                               \
    static struct next_symbol next __attribute__((section("next_symbols"))) = {#name, NULL};       \
    (__typeof__(&name))(LIKELY(next.address) ? next.address : next_resolve(&next));                \
  })
