// The runtime's own memory, which is in no profile and which the leak scan skips.
#pragma once

#include "base/compiler.h"

// Zeroed and aligned to a cache line. NULL when there is none left. Safe in a signal handler.
void *internal_alloc(size_t bytes);
void internal_free(void *memory, size_t bytes);
char *internal_strdup(const char *text);

// Whole pages, which the caller may unmap. NULL when there are none left.
void *internal_map(size_t bytes);

void internal_memory_after_fork(void);
