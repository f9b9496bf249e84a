// <hip/hip_runtime.h>, or with `-nogpuinc -DLEAN` the little of it that the tests' kernels use,
// which compiles in a third of the time.
#pragma once

#ifndef LEAN
#include <hip/hip_runtime.h>
#else

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

#include <hip/hip_runtime_api.h>

struct Index {
  unsigned x;
};
#define threadIdx (Index{__builtin_amdgcn_workitem_id_x()})
#define blockIdx (Index{__builtin_amdgcn_workgroup_id_x()})
#define blockDim (Index{__builtin_amdgcn_workgroup_size_x()})
#define __syncthreads __builtin_amdgcn_s_barrier
#define atomicAdd(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define atomicCAS __sync_val_compare_and_swap

#endif
