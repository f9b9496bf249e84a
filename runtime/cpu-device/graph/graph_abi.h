// The part of HIP's binary interface that is about graphs and capture; see api/hip_abi.h.
#pragma once

#include "api/hip_abi.h"

enum {
  hipStreamCaptureStatusNone,
  hipStreamCaptureStatusActive,
  hipStreamCaptureStatusInvalidated
};
enum { hipStreamCaptureModeGlobal, hipStreamCaptureModeThreadLocal, hipStreamCaptureModeRelaxed };
enum { hipStreamAddCaptureDependencies, hipStreamSetCaptureDependencies };
enum { hipGraphInstantiateSuccess, hipGraphInstantiateError };

enum {
  hipGraphInstantiateFlagAutoFreeOnLaunch = 1,
  hipGraphInstantiateFlagUpload = 2,
  hipGraphInstantiateFlagDeviceLaunch = 4,
  hipGraphInstantiateFlagUseNodePriority = 8,
};

enum {
  hipGraphNodeTypeKernel = 0,
  hipGraphNodeTypeMemcpy = 1,
  hipGraphNodeTypeMemset = 2,
  hipGraphNodeTypeHost = 3,
  hipGraphNodeTypeGraph = 4,
  hipGraphNodeTypeEmpty = 5,
  hipGraphNodeTypeWaitEvent = 6,
  hipGraphNodeTypeEventRecord = 7,
  hipGraphNodeTypeMemAlloc = 10,
  hipGraphNodeTypeMemFree = 11,
};

enum {
  hipGraphExecUpdateSuccess = 0,
  hipGraphExecUpdateErrorTopologyChanged = 2,
  hipGraphExecUpdateErrorNodeTypeChanged = 3,
  hipGraphExecUpdateErrorParametersChanged = 5,
  hipGraphExecUpdateErrorNotSupported = 6,
};

typedef struct {
  dim3 blockDim;
  void **extra;
  void *func;
  dim3 gridDim;
  void **kernelParams;
  unsigned sharedMemBytes;
} hipKernelNodeParams;

typedef struct {
  int flags, unused_1[3];
  hipMemcpy3DParms copyParams;
} hipMemcpyNodeParams;

typedef struct {
  void *dst;
  unsigned elementSize;
  size_t height, pitch;
  unsigned value;
  size_t width;
} hipMemsetParams;

typedef struct {
  hipHostFn_t fn;
  void *userData;
} hipHostNodeParams;

typedef struct {
  int allocType, handleTypes;
  hipMemLocation location;
  void *unused_1[9];
} hipMemPoolProps;

typedef struct {
  hipMemPoolProps poolProps;
  const hipMemAccessDesc *accessDescs;
  size_t accessDescCount, bytesize;
  void *dptr;
} hipMemAllocNodeParams;

// HIP wraps each of the single handles in a struct of its own.
typedef struct {
  int type, unused_1[3];
  union {
    hipKernelNodeParams kernel;
    hipMemcpyNodeParams memcpy;
    hipMemsetParams memset;
    hipHostNodeParams host;
    hipGraph_t graph;
    hipEvent_t eventWait, eventRecord;
    hipMemAllocNodeParams alloc;
    void *free;
    long long unused_2[29];
  };
  long long unused_3;
} hipGraphNodeParams;

typedef struct {
  hipGraphNode_t errNode_out;
  unsigned long long flags;
  int result_out;
  hipStream_t uploadStream;
} hipGraphInstantiateParams;
