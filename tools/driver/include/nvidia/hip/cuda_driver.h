// The HIP calls that CUDA has only in its driver API. A program that uses one links with -lcuda.
// Both of CUDA's APIs give an error the same number.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

typedef CUmodule hipModule_t;
typedef CUfunction hipFunction_t;

#define HIP_LAUNCH_PARAM_BUFFER_POINTER CU_LAUNCH_PARAM_BUFFER_POINTER
#define HIP_LAUNCH_PARAM_BUFFER_SIZE CU_LAUNCH_PARAM_BUFFER_SIZE
#define HIP_LAUNCH_PARAM_END CU_LAUNCH_PARAM_END

// The driver API needs the context that the runtime API makes on its first call.
#define hipModuleLoad(...) (cudaFree(0), (cudaError_t)cuModuleLoad(__VA_ARGS__))
#define hipModuleLoadData(...) (cudaFree(0), (cudaError_t)cuModuleLoadData(__VA_ARGS__))
#define hipModuleUnload(...) ((cudaError_t)cuModuleUnload(__VA_ARGS__))
#define hipModuleGetFunction(...) ((cudaError_t)cuModuleGetFunction(__VA_ARGS__))
#define hipModuleLaunchKernel(...) ((cudaError_t)cuLaunchKernel(__VA_ARGS__))
#define hipModuleGetGlobal(address, ...)                                                           \
  ((cudaError_t)cuModuleGetGlobal((CUdeviceptr *)(address), __VA_ARGS__))
#define hipMemsetD16(to, ...) ((cudaError_t)cuMemsetD16((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemsetD32(to, ...) ((cudaError_t)cuMemsetD32((CUdeviceptr)(to), __VA_ARGS__))
#define hipMemGetAddressRange(start, bytes, address)                                               \
  ((cudaError_t)cuMemGetAddressRange((CUdeviceptr *)(start), bytes, (CUdeviceptr)(address)))
