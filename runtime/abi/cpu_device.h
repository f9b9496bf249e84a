// What a code object for the CPU device and the device's runtime expect of each other.
//
// A code object is a shared library that exports one name, CPU_MODULE_NAME. Where the GPU's IR
// called __ockl_X, __ocml_X or llvm.amdgcn.X, it calls the runtime's function of one of these names:
//   __cpu_device_wave_X    the lanes of a wave meet; arguments and result are uint64_t, and the
//                          first argument is the call's place in the wave's order of execution
//   __cpu_device_group_X   the work-items of a group meet
//   __cpu_device_X         no one meets
#pragma once

#include <stdint.h>

#define CPU_MODULE_NAME "__cpu_device_module"
#define CPU_ITEM_NAME "__cpu_device_item"

enum { CPU_ABI_VERSION = 1 };

struct cpu_argument {
  uint64_t offset, bytes;
};

struct cpu_kernel {
  const char *name;
  void (*run_item)(const void *arguments);
  const struct cpu_argument *arguments;
  uint64_t argument_count, argument_bytes;
  uint64_t shared_bytes, private_bytes, max_group_size;
  uint64_t items_meet; // If 0, each work-item can run to its end before the next starts.
};

struct cpu_variable {
  const char *name;
  void *address;
  uint64_t bytes;
};

struct cpu_module {
  uint64_t abi_version;
  const char *architecture;
  uint64_t wave_size, needs_avx2;
  uint64_t shared_bytes; // Of all kernels together. Dynamic shared memory follows.
  const struct cpu_kernel *kernels;
  uint64_t kernel_count;
  const struct cpu_variable *variables;
  uint64_t variable_count;
};

struct cpu_group {
  uint32_t id[3], size[3], count[3];
  uint32_t unit; // The compute unit, which is a host thread.
  char *shared;
};

// The thread-local CPU_ITEM_NAME points to the one that is running.
struct cpu_item {
  uint32_t id[3];
  uint32_t flat_id;
  struct cpu_group *group;
};
