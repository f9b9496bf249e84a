// Compiles only if the adapter's structs and constants are those of the library's header.
#define SAME_FIELD(Ours, ours, Theirs, theirs)                                                     \
  _Static_assert(offsetof(struct Ours, ours) == offsetof(Theirs, theirs), #theirs)
#define SAME(ours, theirs) _Static_assert((ours) == (int)(theirs), #theirs)

#define dim3 their_dim3
#ifdef CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#define THEIR(name) cuda##name
#else
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define THEIR(name) hip##name
#endif
#undef dim3

#include "gpu/adapters/driver_wrappers.h"
#include "gpu/adapters/graph_wrappers.h"
#include "gpu/adapters/launch_wrappers.h"

SAME(API_NOT_FOUND, THEIR(ErrorSharedObjectSymbolNotFound));
SAME(API_NOT_READY, THEIR(ErrorNotReady));
SAME(API_PEER_ALREADY_ENABLED, THEIR(ErrorPeerAccessAlreadyEnabled));
SAME(API_GRAPH_NOT_UPDATED, THEIR(ErrorGraphExecUpdateFailure));
SAME(API_SCRATCH_BYTES_OFFSET, offsetof(struct THEIR(FuncAttributes), localSizeBytes));
SAME(API_HOST_TO_DEVICE, THEIR(MemcpyHostToDevice));
SAME(API_DEVICE_TO_HOST, THEIR(MemcpyDeviceToHost));
SAME(API_STREAM_NON_BLOCKING, THEIR(StreamNonBlocking));
SAME(API_REGISTER_FOR_ALL_DEVICES, THEIR(HostRegisterPortable));
SAME(API_CAPTURE_RELAXED, THEIR(StreamCaptureModeRelaxed));
SAME_FIELD(copy_3d, from.memory.height, struct THEIR(Memcpy3DParms), srcPtr.ysize);
SAME_FIELD(copy_3d, to.at.z, struct THEIR(Memcpy3DParms), dstPos.z);
SAME_FIELD(copy_3d, extent.depth, struct THEIR(Memcpy3DParms), extent.depth);
SAME_FIELD(channel_format, bits[3], struct THEIR(ChannelFormatDesc), w);

#if defined CUDA || HIP_VERSION >= 50500000
SAME(NODE_KERNEL, THEIR(GraphNodeTypeKernel));
SAME(NODE_CHILD, THEIR(GraphNodeTypeGraph));
SAME(NODE_SEMAPHORE_WAIT, THEIR(GraphNodeTypeExtSemaphoreWait));
SAME(NODE_FREE, THEIR(GraphNodeTypeMemFree));
SAME(GRAPH_FREES_ON_LAUNCH, THEIR(GraphInstantiateFlagAutoFreeOnLaunch));
SAME_FIELD(allocation_params, address, struct THEIR(MemAllocNodeParams), dptr);
#endif
#if defined CUDA || HIP_VERSION >= 60200000
SAME_FIELD(node_params, copy.params, struct THEIR(GraphNodeParams), memcpy.copyParams);
SAME(sizeof(struct node_params), sizeof(struct THEIR(GraphNodeParams)));
#endif

#ifdef CUDA
SAME_FIELD(kernel_params, shared_bytes, struct cudaKernelNodeParams, sharedMemBytes);
SAME_FIELD(kernel_params, extra, struct cudaKernelNodeParams, extra);
SAME_FIELD(set_params, element_bytes, struct cudaMemsetParams, elementSize);
SAME_FIELD(set_params, height, struct cudaMemsetParams, height);
SAME(API_SHUTTING_DOWN, cudaErrorCudartUnloading);
SAME(CUDA_REGISTERS_OFFSET, offsetof(struct cudaFuncAttributes, numRegs));
SAME(CUDA_WAVE_SIZE, cudaDevAttrWarpSize);
SAME(CUDA_UNIT_COUNT, cudaDevAttrMultiProcessorCount);
SAME(CUDA_SHARED_BYTES_OFFSET, offsetof(struct cudaFuncAttributes, sharedSizeBytes));
SAME_FIELD(copy_3d_peer, extent, struct cudaMemcpy3DPeerParms, extent);
SAME_FIELD(launch_config, stream, cudaLaunchConfig_t, stream);
SAME_FIELD(libcuda_config, shared_bytes, CUlaunchConfig, sharedMemBytes);
SAME_FIELD(libcuda_config, stream, CUlaunchConfig, hStream);
SAME_FIELD(libcuda_3d, to.array, CUDA_MEMCPY3D, dstArray);
SAME_FIELD(libcuda_3d, extent.depth, CUDA_MEMCPY3D, Depth);
SAME_FIELD(libcuda_3d, to.height, CUDA_MEMCPY3D_PEER, dstHeight);
SAME_FIELD(copy_2d, to.pitch, CUDA_MEMCPY2D, dstPitch);
SAME_FIELD(array_3d, element.channels, CUDA_ARRAY3D_DESCRIPTOR, NumChannels);
SAME_FIELD(kernel_params, extra, CUDA_KERNEL_NODE_PARAMS, extra);
SAME_FIELD(set_params, height, CUDA_MEMSET_NODE_PARAMS, height);
SAME_FIELD(allocation_params, address, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);
SAME(LIBCUDA_HOST, CU_MEMORYTYPE_HOST);
SAME(LIBCUDA_ARRAY, CU_MEMORYTYPE_ARRAY);
SAME(NODE_FREE, CU_GRAPH_NODE_TYPE_MEM_FREE);
SAME(CUDA_WAVE_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE);
SAME(CUDA_UNIT_COUNT, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
#else
SAME_FIELD(hip_kernel_params, kernel, hipKernelNodeParams, func);
SAME_FIELD(hip_kernel_params, shared_bytes, hipKernelNodeParams, sharedMemBytes);
SAME_FIELD(hip_set_params, pitch, hipMemsetParams, pitch);
SAME_FIELD(hip_set_params, width, hipMemsetParams, width);
SAME(API_SHUTTING_DOWN, hipErrorDeinitialized);
SAME(HIP_REGISTERS_OFFSET, offsetof(hipFuncAttributes, numRegs));
SAME(HIP_WAVE_SIZE, hipDeviceAttributeWarpSize);
SAME(HIP_UNIT_COUNT, hipDeviceAttributeMultiprocessorCount);
SAME(HIP_SHARED_BYTES_OFFSET, offsetof(hipFuncAttributes, sharedSizeBytes));
#endif
