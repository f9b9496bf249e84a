// The slow path of detail builds. `frame` is that of the call into the runtime.
#pragma once

#include "host/offset_counts.h"

void checked_add(const uintptr_t *frame, struct strided_accesses accesses);

// `each_turn` is for the first turn.
void checked_add_loop(const uintptr_t *frame, struct strided_accesses each_turn, int64_t stride,
                      uint64_t turns);

// A loop's addresses from the lowest, as offsets from address 0.
ALWAYS_INLINE struct offset_run upward_run(uintptr_t first, int64_t stride, uint64_t count) {
  return (struct offset_run){stride < 0 ? first + (count - 1) * stride : first, count,
                             .stride = stride < 0 ? -stride : stride};
}
