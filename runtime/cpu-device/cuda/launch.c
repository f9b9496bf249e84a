// The CUDA calls on kernels whose forms differ from HIP's.
#include "api/module.h"
#include "architecture.h"
#include "cuda/cuda.h"
#include "queue/timing.h"

// The compiler calls it after a source's last kernel.
EXPORT void __cudaRegisterFatBinaryEnd(void) {}

CUDA_API cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *handle) {
  hipFuncAttributes hip;
  struct function function;
  TRY(hipFuncGetAttributes(&hip, handle));
  TRY(find_function(&function, handle, current_device()));
  REQUIRE(attributes, hipErrorInvalidValue);
  cudaFuncAttributes all = {.sharedSizeBytes = hip.sharedSizeBytes,
                            .localSizeBytes = hip.localSizeBytes,
                            .maxThreadsPerBlock = hip.maxThreadsPerBlock,
                            .ptxVersion = compute_capability(function.module),
                            .binaryVersion = compute_capability(function.module),
                            .maxDynamicSharedSizeBytes = hip.maxDynamicSharedSizeBytes};
  copy_bytes(attributes, &all, sizeof all);
  return hipSuccess;
}

// A kernel has all of the card's shared memory without asking. The other attributes are hints.
CUDA_API cudaFuncSetAttribute(const void *handle, int attribute, int value) {
  hipFuncAttributes hip;
  TRY(hipFuncGetAttributes(&hip, handle));
  REQUIRE(attribute != cudaFuncAttributeMaxDynamicSharedMemorySize ||
              (value >= 0 && value <= hip.maxDynamicSharedSizeBytes),
          hipErrorInvalidValue);
  return hipSuccess;
}

CUDA_API cudaLaunchCooperativeKernel(const void *handle, dim3 groups, dim3 group_size,
                                     void **values, size_t shared_bytes, hipStream_t stream) {
  return hipLaunchCooperativeKernel(handle, groups, group_size, values,
                                    smaller(shared_bytes, UINT32_MAX), stream);
}

CUDA_API cudaLaunchCooperativeKernel_ptsz(const void *handle, dim3 groups, dim3 group_size,
                                          void **values, size_t shared_bytes, hipStream_t stream) {
  return cudaLaunchCooperativeKernel(handle, groups, group_size, values, shared_bytes,
                                     PER_THREAD(stream));
}

static bool asks_for_clusters(const hipLaunchConfig_t *config) {
  for (unsigned i = 0; config && config->attrs && i < config->numAttrs; ++i) {
    dim3 size;
    copy_bytes(&size, &config->attrs[i].val, sizeof size);
    if (config->attrs[i].id == cudaLaunchAttributeClusterDimension && size.x * size.y * size.z > 1)
      return true;
  }
  return false;
}

CUDA_API cudaLaunchKernelExC(const hipLaunchConfig_t *config, const void *handle, void **values) {
  static _Atomic bool was_reported;
  if (!asks_for_clusters(config))
    return hipLaunchKernelExC(config, handle, values);
  take_launch_times();
  return report_unsupported("cudaLaunchKernelExC with clusters", &was_reported);
}

CUDA_API cudaLaunchKernelExC_ptsz(const hipLaunchConfig_t *config, const void *handle,
                                  void **values) {
  if (!config)
    return cudaLaunchKernelExC(config, handle, values);
  hipLaunchConfig_t own = *config;
  own.stream = PER_THREAD(config->stream);
  return cudaLaunchKernelExC(&own, handle, values);
}
