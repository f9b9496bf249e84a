// Where the program called into the runtime: the start of an allocation's stack.
#pragma once

#include "base/base.h"

struct call_site {
  const char *api;        // Frame 0, such as "hipMalloc". A string literal.
  const uintptr_t *frame; // The frame of the interposed function, which must still be running.
};

// Use it in the interposed function itself, not in a helper.
#define CALL_SITE(name) (&(const struct call_site){(name), __builtin_frame_address(0)})

// Brackets a call into a GPU driver. In between, this thread's heap allocations are charged to
// `site` as the driver's own, and its libc calls count as no accesses. Calls nest: only the
// outermost returns true, and only that one should be recorded.
bool driver_enter(const struct call_site *site);
void driver_leave(void);
