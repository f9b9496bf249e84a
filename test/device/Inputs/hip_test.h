// What the tests in C start with.
#pragma once

#include "library.h"

#if !defined(__HIP_PLATFORM_AMD__) && !defined(__HIP_PLATFORM_NVIDIA__)
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

// For `lit --param as-cuda`: CUDA's runtime API does these with other calls.
#ifdef __HIP_PLATFORM_NVIDIA__
#undef hipMemsetD16
#undef hipMemsetD32
#define hipMemsetD16(to, value, count) cudaMemset(to, value, 2 * (count))
#define hipMemsetD32(to, value, count) cudaMemset(to, value, 4 * (count))
#define hipMemsetD32Async(to, value, count, stream) cudaMemsetAsync(to, value, 4 * (count), stream)
#define hipExtMallocWithFlags(address, bytes, flags) cudaMalloc(address, bytes)
#define hipExtLaunchKernel(kernel, grid, group, arguments, shared_bytes, stream, ...)              \
  cudaLaunchKernelExC(&(cudaLaunchConfig_t){grid, group, shared_bytes, stream}, kernel, arguments)
#endif

static inline void *device_bytes(size_t bytes) {
  void *buffer;
  OK(hipMalloc(&buffer, bytes));
  return buffer;
}
