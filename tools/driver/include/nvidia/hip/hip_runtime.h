// HIP's kernel language for NVIDIA GPUs, in terms of CUDA's.
#pragma once

#include "hip_runtime_api.h"

#ifdef __CUDA__

#ifdef __CUDA_ARCH__
#define __HIP_DEVICE_COMPILE__ 1
#endif

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipLaunchKernelGGL(kernel, groups, group_size, shared_bytes, stream, ...)                  \
  __HIP_LAUNCH((kernel), groups, group_size, shared_bytes, stream, ##__VA_ARGS__)
// clang-format off
#define __HIP_LAUNCH(kernel, groups, group_size, shared_bytes, stream, ...)                        \
  kernel<<<groups, group_size, shared_bytes, stream>>>(__VA_ARGS__)
// clang-format on

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

// HIP's forms take no mask. A shuffle needs its source lane, so it waits for all that still run; a
// vote is among the lanes that are there.
#define __shfl(...) __shfl_sync(~0u, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(~0u, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(~0u, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(~0u, __VA_ARGS__)
#define __HIP_VOTE(type, name)                                                                     \
  __device__ inline type __hip_##name(int condition) {                                             \
    return __##name##_sync(__activemask(), condition);                                             \
  }
__HIP_VOTE(unsigned long long, ballot)
__HIP_VOTE(int, all)
__HIP_VOTE(int, any)
// Without parameters, since C++ libraries have types of these names.
#define __ballot __hip_ballot
#define __all __hip_all
#define __any __hip_any
#define __lane_id() ((unsigned)__nvvm_read_ptx_sreg_laneid())

#endif
