// The stretches of its threads' work that a program names, by our calls, Kokkos, ROCTx or NVTX.
#pragma once

#include "base/compiler.h"

// `name` is copied, and may be NULL. A pop with no open range does nothing.
void named_range_push(const char *name);
void named_range_pop(void);

// The id of this thread's innermost range, or 0.
uint64_t named_range_current(void);

// For checkpoints: adds the totals that changed.
void named_ranges_write(void);
