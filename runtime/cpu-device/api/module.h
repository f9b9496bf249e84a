// The code objects that a program has registered or loaded.
#pragma once

#include "abi/cpu_device.h"
#include "api/hip.h"

// What a hipFunction_t points to.
struct function {
  const struct cpu_module *module;
  const struct cpu_kernel *kernel;
};

// `handle` is the address by which host code names a kernel.
hipError_t find_function(struct function *function, const void *handle, int device);
// The same, but `handle` may also be a hipFunction_t, as in a kernel node.
hipError_t find_any_function(struct function *function, const void *handle, int device);

// The GPU that the device stands for is the one that the program's first kernels were built for.
const struct cpu_module *first_module(void);
