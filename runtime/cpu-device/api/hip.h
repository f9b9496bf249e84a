// What the definitions of HIP's calls share: how they report errors, and the calls that others use.
#pragma once

#include "api/hip_abi.h"
#include "graph/graph_abi.h"
#include "support.h"

#define HIP_API EXPORT hipError_t

// Keeps a failure for hipGetLastError, and returns it.
void keep_error(hipError_t error);
static inline hipError_t noted(hipError_t status) {
  if (status != hipSuccess)
    keep_error(status);
  return status;
}

#define REQUIRE(condition, error)                                                                  \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return noted(error);                                                                         \
  } while (0)

#define TRY(call)                                                                                  \
  do {                                                                                             \
    hipError_t tried = call;                                                                       \
    REQUIRE(tried == hipSuccess, tried);                                                           \
  } while (0)

// Stores `value` and gives hipSuccess, or gives an error if `pointer` is NULL.
#define ANSWER(pointer, value)                                                                     \
  ((pointer) ? (*(pointer) = (value), hipSuccess) : noted(hipErrorInvalidValue))

#define UNUSED __attribute__((unused))

int current_device(void);
bool is_device(int device);
#define REQUIRE_DEVICE(device) REQUIRE(is_device(device), hipErrorInvalidDevice)

// HIP_VERSION of the headers that the program was built with.
int program_hip_version(void);
enum { HIP_5_3 = 50300000, HIP_6_0 = 60000000 };

// Says, once for each `was_reported`, that the device lacks `what`. Returns hipErrorNotSupported.
hipError_t report_unsupported(const char *what, _Atomic bool *was_reported);

HIP_API hipGetSymbolAddress(void **address, const void *handle);
HIP_API hipGetSymbolSize(size_t *bytes, const void *handle);
HIP_API hipEventRecord(hipEvent_t event, hipStream_t stream);
EXPORT int hipGetStreamDeviceId(hipStream_t stream);

// Those that CUDA's calls are made of.
EXPORT void __cpu_device_set_hip_version(int version);
HIP_API hipGetDevicePropertiesR0600(hipDeviceProp_tR0600 *properties, int device);
HIP_API hipFuncGetAttributes(hipFuncAttributes *attributes, const void *handle);
HIP_API hipLaunchCooperativeKernel(const void *handle, dim3 groups, dim3 group_size, void **values,
                                   unsigned shared_bytes, hipStream_t stream);
HIP_API hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *handle, void **values);
HIP_API hipPointerGetAttributes(hipPointerAttribute_t *answer, const void *address);
HIP_API hipMemAdvise(const void *address, size_t bytes, int advice, int device);
HIP_API hipMemAdvise_v2(const void *address, size_t bytes, int advice, hipMemLocation location);
HIP_API hipMemPrefetchAsync(const void *address, size_t bytes, int device, hipStream_t stream);
HIP_API hipMemPrefetchAsync_v2(const void *address, size_t bytes, hipMemLocation location,
                               unsigned flags, hipStream_t stream);
HIP_API hipMallocAsync(void **address, size_t bytes, hipStream_t handle);
HIP_API hipMallocFromPoolAsync(void **address, size_t bytes, hipMemPool_t pool, hipStream_t stream);
HIP_API hipFreeAsync(void *address, hipStream_t handle);
HIP_API hipGraphAddNode(hipGraphNode_t *added, hipGraph_t handle, const hipGraphNode_t *handles,
                        size_t count, hipGraphNodeParams *params);
HIP_API hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *params);
HIP_API hipGraphExecNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                  hipGraphNodeParams *params);
HIP_API hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *answer);
HIP_API hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *answer);
HIP_API hipGraphInstantiateWithParams(hipGraphExec_t *created, hipGraph_t graph,
                                      hipGraphInstantiateParams *params);
HIP_API hipGraphExecUpdate(hipGraphExec_t instance_handle, hipGraph_t graph_handle,
                           hipGraphNode_t *culprit, int *result);
HIP_API hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                const hipGraphNode_t *to, size_t count);
HIP_API hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                   const hipGraphNode_t *to, size_t count);
HIP_API hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t *from, hipGraphNode_t *to,
                         size_t *count);
HIP_API hipGraphNodeGetDependencies(hipGraphNode_t handle, hipGraphNode_t *nodes, size_t *count);
HIP_API hipGraphNodeGetDependentNodes(hipGraphNode_t handle, hipGraphNode_t *nodes, size_t *count);
HIP_API hipStreamGetCaptureInfo_v2(hipStream_t handle, int *status, unsigned long long *id,
                                   hipGraph_t *graph, const hipGraphNode_t **tips,
                                   size_t *tip_count);
HIP_API hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t *dependencies,
                                           size_t count, unsigned flags);
HIP_API hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t graph_handle,
                                     const hipGraphNode_t *dependencies, const void *edge_data,
                                     size_t count, int mode);
