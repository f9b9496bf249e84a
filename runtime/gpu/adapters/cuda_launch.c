// The launches of libcudart and libcuda, and the calls that register kernels.
#include "gpu/adapters/launch_wrappers.h"

#define API_VERSIONS cuda_versions

// clang-format off
LAUNCH(cudaLaunchKernel, SHARED, size_t)
LAUNCH(cudaLaunchKernel_ptsz, PER_THREAD, size_t)
LAUNCH(__cudaLaunchKernel, SHARED, size_t)
LAUNCH(__cudaLaunchKernel_ptsz, PER_THREAD, size_t)
LAUNCH(cudaLaunchCooperativeKernel, SHARED, size_t)
LAUNCH(cudaLaunchCooperativeKernel_ptsz, PER_THREAD, size_t)
LAUNCH_BY_CONFIG(cudaLaunchKernelExC, SHARED)
LAUNCH_BY_CONFIG(cudaLaunchKernelExC_ptsz, PER_THREAD)
SET_KERNEL_ATTRIBUTE(cudaFuncSetAttribute)

REGISTER_CODE(__cudaRegisterFatBinary)
REGISTER_KERNEL(__cudaRegisterFunction)
REGISTER_VARIABLE(__cudaRegisterVar)
UNREGISTER(__cudaUnregisterFatBinary)
AFTER(__cudaGetKernel, kernel_add_alias(API, real, *out, kernel), (void **, out),
      (const void *, kernel))
AFTER(cudaGetKernel, kernel_add_alias(API, real, *out, kernel), (void **, out),
      (const void *, kernel))

#define LAUNCH_IN_DRIVER(name, stream_mapping, ...) \
  AFTER(name, launch_unmeasured(launch_of(API, GRID, GROUP, shared_bytes, stream_mapping(stream)), NULL, #name), \
        KERNEL_AND_SIZES, (unsigned, shared_bytes), (void *, stream), (void **, arguments), \
        ##__VA_ARGS__)
LAUNCH_IN_DRIVER(cuLaunchKernel, SHARED, (void **, extra))
LAUNCH_IN_DRIVER(cuLaunchKernel_ptsz, PER_THREAD, (void **, extra))
LAUNCH_IN_DRIVER(cuLaunchCooperativeKernel, SHARED)
LAUNCH_IN_DRIVER(cuLaunchCooperativeKernel_ptsz, PER_THREAD)
// clang-format on
