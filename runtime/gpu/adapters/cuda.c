// The allocations, copies and sets of libcudart.
#include "gpu/adapters/memory_wrappers.h"

struct api cuda_versions[MAX_API_VERSIONS] = {
    [0 ... MAX_API_VERSIONS - 1] = {"cuda", "cudaMalloc", CUDA_WAVE_SIZE, CUDA_UNIT_COUNT,
                                    CUDA_SHARED_BYTES_OFFSET,
                                    .registers_offset = CUDA_REGISTERS_OFFSET}};
#define API_VERSIONS cuda_versions

// clang-format off
ALLOCATE(cudaMalloc, MEMORY_DEVICE)
ALLOCATE(cudaMallocManaged, MEMORY_MANAGED, (unsigned, flags))
ALLOCATE(cudaMallocHost, MEMORY_PINNED)
ALLOCATE(cudaHostAlloc, MEMORY_PINNED, (unsigned, flags))
ALLOCATE_ASYNC(cudaMallocAsync, SHARED)
ALLOCATE_ASYNC(cudaMallocAsync_ptsz, PER_THREAD)
ALLOCATE_ASYNC(cudaMallocFromPoolAsync, SHARED, (void *, pool))
ALLOCATE_ASYNC(cudaMallocFromPoolAsync_ptsz, PER_THREAD, (void *, pool))
ALLOCATE_PITCHED(cudaMallocPitch)
ALLOCATE_3D(cudaMalloc3D)
ALLOCATE_ARRAY(cudaMallocArray)
ALLOCATE_ARRAY_3D(cudaMalloc3DArray)
ALLOCATE_MIPMAP(cudaMallocMipmappedArray)
REGISTER_HOST(cudaHostRegister)

FREE(cudaFree)
FREE_ASYNC(cudaFreeAsync, SHARED)
FREE_ASYNC(cudaFreeAsync_ptsz, PER_THREAD)
FREE(cudaFreeHost)
FREE(cudaHostUnregister)
FREE_ARRAY(cudaFreeArray)
FREE_ARRAY(cudaFreeMipmappedArray)

SHARE(cudaIpcGetMemHandle)
SHARE(cudaMemPoolExportPointer)
// CUDA 12 takes a device where 13 takes a location, and no flags; whole words carry either.
ADVISE(cudaMemAdvise, (int, advice), (uint64_t, location))
ADVISE(cudaMemPrefetchAsync, (uint64_t, location), (uintptr_t, word), (void *, last_word))
ADVISE(cudaMemPrefetchAsync_ptsz, (uint64_t, location), (uintptr_t, word), (void *, last_word))

// With its variants for streams and for per-thread streams.
#define FAMILY(wrapper, name, ...) \
  wrapper(name, SYNCHRONOUS, ##__VA_ARGS__) wrapper(name##_ptds, SYNCHRONOUS, ##__VA_ARGS__) \
  wrapper(name##Async, ON_STREAM, ##__VA_ARGS__) wrapper(name##Async_ptsz, ON_PER_THREAD_STREAM, ##__VA_ARGS__)

FAMILY(COPY, cudaMemcpy, KIND)
COPY_PEER(cudaMemcpyPeer, SYNCHRONOUS)
COPY_PEER(cudaMemcpyPeerAsync, ON_STREAM)
FAMILY(COPY_TO_SYMBOL, cudaMemcpyToSymbol)
FAMILY(COPY_FROM_SYMBOL, cudaMemcpyFromSymbol)
FAMILY(COPY_2D, cudaMemcpy2D)
FAMILY(COPY_3D, cudaMemcpy3D, copy_3d)
FAMILY(COPY_3D, cudaMemcpy3DPeer, copy_3d_peer)
FAMILY(COPY_TO_ARRAY, cudaMemcpyToArray)
FAMILY(COPY_FROM_ARRAY, cudaMemcpyFromArray)
FAMILY(COPY_2D_TO_ARRAY, cudaMemcpy2DToArray)
FAMILY(COPY_2D_FROM_ARRAY, cudaMemcpy2DFromArray)
COPY_BETWEEN_ARRAYS(cudaMemcpyArrayToArray, SYNCHRONOUS, LINE(bytes), (size_t, bytes))
COPY_BETWEEN_ARRAYS(cudaMemcpyArrayToArray_ptds, SYNCHRONOUS, LINE(bytes), (size_t, bytes))
COPY_2D_BETWEEN_ARRAYS(cudaMemcpy2DArrayToArray, SYNCHRONOUS)
COPY_2D_BETWEEN_ARRAYS(cudaMemcpy2DArrayToArray_ptds, SYNCHRONOUS)
COPY_BATCH(cudaMemcpyBatchAsync)
COPY_BATCH(cudaMemcpyBatchAsync_ptsz)
COPY_3D_BATCH(cudaMemcpy3DBatchAsync)
COPY_3D_BATCH(cudaMemcpy3DBatchAsync_ptsz)

FAMILY(SET, cudaMemset, int, 1)
FAMILY(SET_2D, cudaMemset2D, int, 1)
FAMILY(SET_3D, cudaMemset3D)
// clang-format on
