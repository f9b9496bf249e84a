// Measures the launches of HIP and CUDA. A wrapper calls launch_begin, the driver, then launch_end.
#pragma once

#include "gpu/launch/device.h"

struct dim3 {
  uint32_t x, y, z;
};

struct launch {
  struct api *api;
  void *stream;
  struct prof_dispatch dispatch;

  bool is_captured;           // It goes into a graph, and does not run now.
  struct device *device;      // Locked, if the launch must not overlap a measured one.
  struct result_slot *result; // If it is measured.
  void *timing;
};

// The launch of `grid` groups.
struct launch launch_of(struct api *api, struct dim3 grid, struct dim3 group, uint64_t shared_bytes,
                        void *stream);

// Returns the kernel to launch in place of `handle`.
const void *launch_begin(struct launch *launch, const void *handle);
void launch_begin_graph(struct launch *launch, const char *name);
void launch_end(struct launch *launch, int error);

// Records a launch that has happened, and that could not be measured. Without a registered kernel
// it goes by `name`.
void launch_unmeasured(struct launch launch, const void *handle, const char *name);
