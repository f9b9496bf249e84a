// HIP's runtime API for NVIDIA GPUs, in terms of CUDA's. Here are the calls whose forms differ.
#pragma once

#include <cuda_runtime.h>
#include <stdio.h>

#include "cuda_driver.h"
#include "cuda_names.h"

#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;

#define hipMemcpyHtoD(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost)
#define hipMemcpyDtoD(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice)
#define hipMemcpyHtoDAsync(to, from, bytes, stream)                                                \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream)
#define hipMemcpyDtoHAsync(to, from, bytes, stream)                                                \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream)
#define hipMemcpyDtoDAsync(to, from, bytes, stream)                                                \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream)
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync
#define hipGraphInstantiate(instance, graph, culprit, log, log_bytes)                              \
  cudaGraphInstantiateWithFlags(instance, graph, 0)

static inline cudaError_t hipInit(unsigned flags) {
  return flags ? cudaErrorInvalidValue : cudaFree(0);
}

static inline cudaError_t hipMemcpyWithStream(void *to, const void *from, size_t bytes,
                                              enum cudaMemcpyKind kind, cudaStream_t stream) {
  cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return status == cudaSuccess ? cudaStreamSynchronize(stream) : status;
}

static inline cudaError_t hipGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                             cudaGraphNode_t *culprit,
                                             enum cudaGraphExecUpdateResult *result) {
#if CUDART_VERSION >= 12000
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  cudaError_t status = cudaGraphExecUpdate(instance, graph, &info);
  *culprit = info.errorNode;
  *result = info.result;
  return status;
#else
  return cudaGraphExecUpdate(instance, graph, culprit, result);
#endif
}

#if CUDART_VERSION >= 13000
#define hipGraphAddDependencies(graph, from, to, count)                                            \
  cudaGraphAddDependencies(graph, from, to, 0, count)
#else
#define hipGraphAddDependencies cudaGraphAddDependencies
#endif

// CUDA 13 names a place by a structure, and no longer by a device's number.
#if CUDART_VERSION >= 13000
static inline struct cudaMemLocation __hip_location(int device) {
  struct cudaMemLocation location = {
      device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return location;
}
#define __HIP_PREFETCH_PLACE(device) __hip_location(device), 0
#else
#define __hip_location(device) device
#define __HIP_PREFETCH_PLACE(device) device
#endif
#define hipMemAdvise(address, bytes, advice, device)                                               \
  cudaMemAdvise(address, bytes, advice, __hip_location(device))

#ifdef __cplusplus
#define __HIP_OR_ZERO = 0
#else
#define __HIP_OR_ZERO
#endif

static inline cudaError_t hipMemPrefetchAsync(const void *address, size_t bytes, int device,
                                              cudaStream_t stream __HIP_OR_ZERO) {
  return cudaMemPrefetchAsync(address, bytes, __HIP_PREFETCH_PLACE(device), stream);
}

#define hipHostAlloc hipHostMalloc

#ifdef __cplusplus

template <typename T>
inline cudaError_t hipHostMalloc(T **address, size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc((void **)address, bytes, flags);
}

// With the fields that only HIP has, and those that CUDA 13 dropped.
struct hipDeviceProp_t : cudaDeviceProp {
  char gcnArchName[256];
  int clockRate, memoryClockRate, computeMode;
  size_t maxSharedMemoryPerMultiProcessor;
};

inline cudaError_t hipGetDeviceProperties(hipDeviceProp_t *all, int device) {
  cudaError_t status = cudaGetDeviceProperties(all, device);
  if (status != cudaSuccess)
    return status;
  snprintf(all->gcnArchName, sizeof all->gcnArchName, "sm_%d%d", all->major, all->minor);
  all->maxSharedMemoryPerMultiProcessor = all->sharedMemPerMultiprocessor;
  cudaDeviceGetAttribute(&all->clockRate, cudaDevAttrClockRate, device);
  cudaDeviceGetAttribute(&all->memoryClockRate, cudaDevAttrMemoryClockRate, device);
  return cudaDeviceGetAttribute(&all->computeMode, cudaDevAttrComputeMode, device);
}

#else

#define hipHostMalloc cudaHostAlloc
#define hipGetDeviceProperties cudaGetDeviceProperties
typedef struct cudaDeviceProp hipDeviceProp_t;

// HIP's structs need no tag in C.
typedef struct cudaExtent hipExtent;
typedef struct cudaHostNodeParams hipHostNodeParams;
typedef struct cudaKernelNodeParams hipKernelNodeParams;
typedef struct cudaMemAllocNodeParams hipMemAllocNodeParams;
typedef struct cudaMemcpy3DParms hipMemcpy3DParms;
typedef struct cudaMemsetParams hipMemsetParams;
typedef struct cudaPitchedPtr hipPitchedPtr;
typedef struct cudaPos hipPos;

#endif
