// The runtime's own memory, which is in no profile and which the leak scan skips.
#pragma once

#include "base/compiler.h"

// Zeroed and aligned to a cache line. NULL when there is none left. Safe in a signal handler.
void *internal_alloc(size_t bytes);
void internal_free(void *memory, size_t bytes);
char *internal_strdup(const char *text);

// Says that all of an allocation will be used, and in no order. Huge pages then spare the TLB.
void internal_note_dense(void *memory, size_t bytes);

// Whole pages, which the caller may unmap. NULL when there are none left.
void *internal_map(size_t bytes);

// The program may use up its `ulimit -v`. The first function sets address space aside at the start,
// and the second lets the allocations above fall back on it at the end.
void internal_reserve_make(void);
void internal_reserve_open(void);

// Whether internal_map could give this much now.
bool internal_has_room(size_t bytes);
