// <hip/hip_runtime.h>, or with `-nogpuinc -DLEAN` the little of it that the tests' kernels use,
// which compiles in a third of the time.
#pragma once

#ifndef LEAN
#include <hip/hip_runtime.h>
#define GRID_ITEMS (gridDim.x * blockDim.x)
#else

#ifdef __CUDA__
#include <hip/hip_runtime_api.h>
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#endif

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))

#include <hip/hip_runtime_api.h>

struct Index {
  unsigned x, y;
};

#ifdef __CUDA__
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);
#define threadIdx                                                                                  \
  (Index{(unsigned)__nvvm_read_ptx_sreg_tid_x(), (unsigned)__nvvm_read_ptx_sreg_tid_y()})
#define blockIdx                                                                                   \
  (Index{(unsigned)__nvvm_read_ptx_sreg_ctaid_x(), (unsigned)__nvvm_read_ptx_sreg_ctaid_y()})
#define blockDim                                                                                   \
  (Index{(unsigned)__nvvm_read_ptx_sreg_ntid_x(), (unsigned)__nvvm_read_ptx_sreg_ntid_y()})
#define GRID_ITEMS (__nvvm_read_ptx_sreg_nctaid_x() * blockDim.x)
#else
#define threadIdx (Index{__builtin_amdgcn_workitem_id_x(), __builtin_amdgcn_workitem_id_y()})
#define blockIdx (Index{__builtin_amdgcn_workgroup_id_x(), __builtin_amdgcn_workgroup_id_y()})
#define blockDim (Index{__builtin_amdgcn_workgroup_size_x(), __builtin_amdgcn_workgroup_size_y()})
#define GRID_ITEMS __builtin_amdgcn_grid_size_x()
#define __syncthreads __builtin_amdgcn_s_barrier
#endif

#define atomicAdd(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define atomicCAS __sync_val_compare_and_swap

#endif
