// The numbered barriers of a CUDA block. A warp comes with a value, and leaves with the sum of all.
#pragma once

#include <stdint.h>

enum { BARRIERS = 16 };

struct counted_barrier {
  uint32_t threads, sum; // Of the warps that have come.
};

// Waits for all warps that have not exited.
uint32_t wait_at_whole_barrier(uint32_t number, uint32_t value);

// These barriers open when `threads` have come. A warp counts as 32.
uint32_t wait_at_counted_barrier(uint32_t number, uint32_t threads, uint32_t value);
void arrive_at_counted_barrier(uint32_t number, uint32_t threads, uint32_t value);
