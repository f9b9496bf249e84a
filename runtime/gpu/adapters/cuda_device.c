// libcudart's calls on devices, streams and events.
#include "gpu/adapters/device_wrappers.h"

#define API_VERSIONS cuda_versions

// clang-format off
RESET(cudaDeviceReset)
DESTROY_STREAM(cudaStreamDestroy)

SYNCHRONIZE(cudaDeviceSynchronize, (void, ))
SYNCHRONIZE(cudaStreamSynchronize, (void *, stream))
SYNCHRONIZE(cudaStreamSynchronize_ptsz, (void *, stream))
SYNCHRONIZE(cudaEventSynchronize, (void *, event))
DRIVER_CALL_ONLY(cudaStreamQuery, (void *, stream))
DRIVER_CALL_ONLY(cudaStreamQuery_ptsz, (void *, stream))
DRIVER_CALL_ONLY(cudaEventQuery, (void *, event))

COMMON_DRIVER_CALLS(cuda)
DRIVER_CALL_ONLY(cudaGetDeviceProperties_v2, (void *, properties), (int, device))
// clang-format on
