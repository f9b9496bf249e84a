// Runs a kernel over its grid.
#pragma once

#include "abi/cpu_device.h"

#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
  const struct cpu_module *module;
  const struct cpu_kernel *kernel;
  const void *arguments;
  uint32_t groups[3], group_size[3];
  bool cooperative;
} launch_t;

// Returns when the kernel has ended. One launch runs at a time, on all compute units.
void run_launch(const launch_t *launch);

// Of a launch whose extents were checked, so that the product fits.
static inline uint64_t volume(const uint32_t extent[3]) {
  return (uint64_t)extent[0] * extent[1] * extent[2];
}
