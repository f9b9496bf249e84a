// Where the program called into the runtime: the start of an allocation's stack.
#pragma once

#include "base/compiler.h"

struct call_site {
  const char *api;        // Frame 0, such as "hipMalloc". A string literal.
  const uintptr_t *frame; // The frame of the interposed function, which must still be running.
};

// Use it in the interposed function itself, not in a helper.
#define CALL_SITE(name) (&(const struct call_site){(name), __builtin_frame_address(0)})

enum { MAX_FRAMES = 256 }; // Of a stack.
