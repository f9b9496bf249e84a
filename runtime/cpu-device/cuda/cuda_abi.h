// The part of CUDA's binary interface that differs from HIP's, under CUDA's names. It is declared
// here so that the device needs no toolkit to be built. test/cuda/Inputs/cuda_abi.py compares it with the
// toolkit's headers.
#pragma once

#include "graph/graph_abi.h"

enum { cudaLaunchAttributeCooperative = 2, cudaLaunchAttributeClusterDimension = 4 };
enum { cudaFuncAttributeMaxDynamicSharedMemorySize = 8 };

// clang-format off
enum {
  cudaDevAttrMaxThreadsPerBlock = 1, cudaDevAttrMaxBlockDimX = 2, cudaDevAttrMaxBlockDimY = 3,
  cudaDevAttrMaxBlockDimZ = 4, cudaDevAttrMaxGridDimX = 5, cudaDevAttrMaxGridDimY = 6,
  cudaDevAttrMaxGridDimZ = 7, cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrTotalConstantMemory = 9, cudaDevAttrWarpSize = 10, cudaDevAttrMaxPitch = 11,
  cudaDevAttrMaxRegistersPerBlock = 12, cudaDevAttrClockRate = 13, cudaDevAttrTextureAlignment = 14,
  cudaDevAttrGpuOverlap = 15, cudaDevAttrMultiProcessorCount = 16, cudaDevAttrCanMapHostMemory = 19,
  cudaDevAttrConcurrentKernels = 31, cudaDevAttrPciBusId = 33, cudaDevAttrMemoryClockRate = 36,
  cudaDevAttrGlobalMemoryBusWidth = 37, cudaDevAttrL2CacheSize = 38,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39, cudaDevAttrAsyncEngineCount = 40,
  cudaDevAttrUnifiedAddressing = 41, cudaDevAttrTexturePitchAlignment = 51,
  cudaDevAttrComputeCapabilityMajor = 75, cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrStreamPrioritiesSupported = 78, cudaDevAttrMaxSharedMemoryPerMultiprocessor = 81,
  cudaDevAttrMaxRegistersPerMultiprocessor = 82, cudaDevAttrManagedMemory = 83,
  cudaDevAttrHostNativeAtomicSupported = 86, cudaDevAttrConcurrentManagedAccess = 89,
  cudaDevAttrCanUseHostPointerForRegisteredMem = 91, cudaDevAttrCooperativeLaunch = 95,
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 97, cudaDevAttrHostRegisterSupported = 99,
  cudaDevAttrMaxBlocksPerMultiprocessor = 106, cudaDevAttrMemoryPoolsSupported = 115,
};
// clang-format on

// cudaDeviceProp in CUDA 12.
typedef struct {
  char name[256], uuid[16], unused_1[12];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, unused_2[2], canMapHostMemory, unused_3[43];
  int concurrentKernels, unused_4, pciBusID, unused_5[3], asyncEngineCount, unifiedAddressing;
  int memoryClockRate, memoryBusWidth, l2CacheSize, unused_6, maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported, unused_7[2];
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, unused_8[2], hostNativeAtomicSupported, unused_9[2];
  int concurrentManagedAccess, unused_10, canUseHostPointerForRegisteredMem, cooperativeLaunch;
  size_t sharedMemPerBlockOptin;
  int unused_11[2], maxBlocksPerMultiProcessor, unused_12[3], hostRegisterSupported, unused_13[3];
  int memoryPoolsSupported, unused_14[71];
} cudaDeviceProp12;

typedef struct {
  char name[256], uuid[16], unused_1[12];
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int multiProcessorCount, unused_2, canMapHostMemory, unused_3[41];
  int concurrentKernels, unused_4, pciBusID, unused_5[3], asyncEngineCount, unifiedAddressing;
  int memoryBusWidth, l2CacheSize, unused_6, maxThreadsPerMultiProcessor;
  int streamPrioritiesSupported, unused_7[2];
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, unused_8[2], hostNativeAtomicSupported, unused_9;
  int concurrentManagedAccess, unused_10, canUseHostPointerForRegisteredMem, cooperativeLaunch;
  size_t sharedMemPerBlockOptin;
  int unused_11[2], maxBlocksPerMultiProcessor, unused_12[3], hostRegisterSupported, unused_13[3];
  int memoryPoolsSupported, unused_14[71];
} cudaDeviceProp13;

typedef struct {
  size_t sharedSizeBytes, unused_1, localSizeBytes;
  int maxThreadsPerBlock, unused_2, ptxVersion, binaryVersion, unused_3;
  int maxDynamicSharedSizeBytes, unused_4[24];
} cudaFuncAttributes;

// The start of cudaPointerAttributes, which CUDA 13 made longer.
typedef struct {
  int type, device;
  void *devicePointer, *hostPointer;
} cudaPointerAttributes;

typedef struct {
  void *func;
  dim3 gridDim, blockDim;
  unsigned sharedMemBytes;
  void **kernelParams, **extra;
} cudaKernelNodeParams;

typedef struct {
  void *dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} cudaMemsetParams;

typedef struct {
  unsigned long long flags;
  hipStream_t uploadStream;
  hipGraphNode_t errNode_out;
  int result_out;
} cudaGraphInstantiateParams;

typedef struct {
  int result;
  hipGraphNode_t errorNode, errorFromNode;
} cudaGraphExecUpdateResultInfo;

typedef struct {
  unsigned char unused_1[8];
} cudaGraphEdgeData;
