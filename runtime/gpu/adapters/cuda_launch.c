// The launches of libcudart, and the calls that register kernels.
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
// clang-format on
