// Keeps a block for each variable that kernels can reach. Call these without gpu_lock.
#pragma once

#include "gpu/counters/plan.h"

// Opens the blocks that are missing. `code` is the code object of the plan's kernel.
void variables_open(const struct plan *plan, const struct device *device, const void *code);

// For each launch. The block of shared memory whose size launches give has the largest size so far.
void variables_fit_launch(const struct plan *plan, const struct device *device, const void *code,
                          uint64_t shared_bytes);

void variables_close(const void *code);
