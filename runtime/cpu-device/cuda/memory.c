// The CUDA calls on memory whose forms differ from HIP's.
#include "cuda/cuda.h"

CUDA_API cudaPointerGetAttributes(cudaPointerAttributes *answer, const void *address) {
  enum { NO_DEVICE = -2 };
  hipPointerAttribute_t hip = {0};
  if (address)
    TRY(hipPointerGetAttributes(&hip, address));
  cudaPointerAttributes all = {hip.type, hip.device, hip.devicePointer, hip.hostPointer};
  if (hip.type == HIP6_MEMORY_UNREGISTERED)
    all = (cudaPointerAttributes){.device = NO_DEVICE, .hostPointer = (void *)address};
  return ANSWER(answer, all);
}

// CUDA 12 has a device's number where `place` starts.
CUDA_API cudaMemAdvise(const void *address, size_t bytes, int advice, hipMemLocation place) {
  return is_cuda_13() ? hipMemAdvise_v2(address, bytes, advice, place)
                      : hipMemAdvise(address, bytes, advice, place.type);
}

// `word` is CUDA 13's flags, or CUDA 12's stream.
CUDA_API cudaMemPrefetchAsync(const void *address, size_t bytes, hipMemLocation place, void *word,
                              hipStream_t stream) {
  return is_cuda_13() ? hipMemPrefetchAsync_v2(address, bytes, place, (uintptr_t)word, stream)
                      : hipMemPrefetchAsync(address, bytes, place.type, word);
}

CUDA_API cudaMallocAsync_ptsz(void **address, size_t bytes, hipStream_t stream) {
  return hipMallocAsync(address, bytes, PER_THREAD(stream));
}

CUDA_API cudaMallocFromPoolAsync_ptsz(void **address, size_t bytes, hipMemPool_t pool,
                                      hipStream_t stream) {
  return hipMallocFromPoolAsync(address, bytes, pool, PER_THREAD(stream));
}

CUDA_API cudaFreeAsync_ptsz(void *address, hipStream_t stream) {
  return hipFreeAsync(address, PER_THREAD(stream));
}
