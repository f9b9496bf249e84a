// Runs a kernel over its grid.
#pragma once

#include "abi/cpu_device.h"

#include <stdatomic.h>
#include <stdbool.h>

struct launch {
  const struct cpu_module *module;
  const struct cpu_kernel *kernel;
  const void *arguments;
  uint32_t groups[3], group_size[3];
  bool cooperative;
};

// Returns when the kernel has ended. Launches from several threads run side by side. `next_group`
// starts at 0, and rises as groups start.
void run_launch(const struct launch *launch, _Atomic uint64_t *next_group);

// Of a launch whose extents were checked, so that the product fits.
static inline uint64_t volume(const uint32_t extent[3]) {
  return (uint64_t)extent[0] * extent[1] * extent[2];
}
