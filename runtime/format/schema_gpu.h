// The records of a profile that describe kernels and their launches.
#pragma once

#include "format/schema.h"

enum prof_gpu_type {
  PROF_KERNEL = 16,
  PROF_DISPATCH = 17,
  PROF_DEVICE_DETAIL = 80,
};

// Precedes its first dispatch. String: the linkage name, which may be mangled. Ids count from 1.
struct prof_kernel {
  uint64_t id;
};

enum prof_dispatch_state {
  PROF_MEASURED,
  PROF_NOT_INSTRUMENTED,
  PROF_IN_GRAPH,
  PROF_IN_OPENCL,
  PROF_COUNTERS_LOST,
};

// One launch. Records may come out of order; ids count from 0 in order of launch.
// Rows: the contexts that it touched.
struct prof_dispatch {
  uint64_t id, kernel, state, time_ns, device;
  uint64_t grid[3]; // In work-items.
  uint64_t workgroup[3];
  uint64_t lds_bytes, wave_size; // A wave size of 0 means that neither is known.
};
struct prof_dispatch_buffer {
  uint64_t context;
  uint64_t accesses; // An atomic is one access, one read and one write.
  struct prof_traffic traffic;
  // From detail builds: the memory segments that waves touched, and the fewest that would have done.
  uint64_t segments, ideal_segments;
};

// From detail builds; the bins are those of prof_host_detail.
struct prof_device_detail {
  uint64_t context;
  uint64_t heat[PROF_HEAT_BINS];
};
