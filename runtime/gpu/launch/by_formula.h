// The first tier: a launch's counts from its kernel's formula. Callers hold gpu_lock.
#pragma once

#include "format/schema_gpu.h"
#include "gpu/buffers/buffers.h"
#include "gpu/launch/arguments.h"

struct formula_counts {
  size_t allocated_bytes, count;
  struct formula_count {
    struct buffer *buffer;
    uint64_t site, count;
  } rows[];
};

// NULL if the formula does not serve this launch, and `*reason` then says why. The buffers are
// borrowed, so a view must be open.
struct formula_counts *count_by_formula(struct plan *plan, struct arguments given,
                                        const struct prof_dispatch *dispatch,
                                        enum prof_tier_reason *reason);
void formula_counts_release(struct formula_counts *counts);

uintptr_t base_address(const struct plan *plan, struct arguments given, uint32_t base);
