// What a code object for the CPU device and the device's runtime expect of each other.
//
// A code object is a shared library that exports one name, CPU_MODULE_NAME. Its code runs a whole
// wave at a time. It calls the runtime's functions, whose names say how:
//   __cpu_device_wave_X    once for the wave, with arguments that all lanes share
//   __cpu_device_X         once for each active lane
//   __cpu_device_warp_X    where the lanes of a CUDA warp wait for each other
//
// The last kind takes the wave, its active lanes, and arrays of 32-bit words with an element a lane:
// results, masks, values and extras. The extra is a shuffle's source lane, or the high half of the
// value to match. A barrier has its number for a mask, and its count of threads, or 0, for an extra.
#pragma once

#include <stdalign.h>
#include <stdint.h>

#define CPU_MODULE_NAME "__cpu_device_module"

enum {
  CPU_ABI_VERSION = 3,
  CPU_MAX_WAVE_SIZE = 64,
  CPU_VECTOR_LANES = 8, // The lanes that one vector instruction serves.
};

struct cpu_group {
  uint32_t id[3], size[3], count[3];
  uint32_t unit; // The compute unit, which is a host thread.
  char *shared;
};

struct cpu_wave {
  alignas(64) uint32_t item_id[3][CPU_MAX_WAVE_SIZE];
  uint32_t lane_id[CPU_MAX_WAVE_SIZE];
  const struct cpu_group *group;
  uint32_t first_item; // The number of lane 0 in its group.
  // Loops use this up. When it is negative, they call __cpu_device_wave_yield.
  int32_t time_slice;
  // Who is accessing memory or calling the runtime, and where: for the report of a crash.
  uint32_t lane, location;
  // A call from CUDA code may split the warp. After it, the caller goes on with these lanes only.
  uint64_t own_lanes;
};

// A turn of a loop costs 1. A read of what others may write costs more: the wave may be waiting.
enum { CPU_TIME_SLICE = 1 << 20, CPU_POLL_COST = 1 << 14 };

// PTX's mbarrier, and the state that an arrival returns.
struct cpu_mbarrier {
  uint64_t pending : 20, expected : 20;
  int64_t bytes : 23;
  uint64_t phase : 1;
};

// A card from sm_80 on keeps this much shared memory for cooperative groups. Ours lies before offset 0.
enum { CPU_RESERVED_SHARED_BYTES = 1024 };

struct cpu_argument {
  uint64_t offset, bytes;
};

struct cpu_kernel {
  const char *name, *demangled_name;
  // `lanes` has a bit for each lane that has a work-item.
  void (*run_wave)(struct cpu_wave *wave, uint64_t lanes, const void *arguments);
  const struct cpu_argument *arguments;
  uint64_t argument_count, argument_bytes;
  uint64_t shared_bytes, private_bytes, max_group_size;
  uint64_t stack_bytes; // Of a wave.
};

struct cpu_variable {
  const char *name;
  void *address;
  uint64_t bytes;
};

// A source line. Location 0 stands for none.
struct cpu_location {
  uint32_t file; // An index into the module's `files`.
  uint32_t line;
  uint32_t inlined_at;
};

struct cpu_module {
  uint64_t abi_version;
  const char *architecture;
  uint64_t wave_size, needs_avx2;
  uint64_t shared_bytes; // Of all kernels together. Dynamic shared memory follows.
  uint64_t largest_frame_bytes;
  const struct cpu_kernel *kernels;
  uint64_t kernel_count;
  const struct cpu_variable *variables;
  uint64_t variable_count;
  const struct cpu_location *locations;
  const char *const *files;
};
