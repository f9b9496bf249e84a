// libcudart's calls on devices, streams and events.
#include "gpu/adapters/device_wrappers.h"

#define API_VERSIONS cuda_versions

// clang-format off
RESET(cudaDeviceReset)
DESTROY_STREAM(cudaStreamDestroy)

WAIT_FOR_DEVICE(cudaDeviceSynchronize)
WAIT_FOR_STREAM(cudaStreamSynchronize, SHARED)
WAIT_FOR_STREAM(cudaStreamSynchronize_ptsz, PER_THREAD)
WAIT_FOR_EVENT(cudaEventSynchronize)
DRIVER_CALL_ONLY(cudaStreamQuery, (void *, stream))
DRIVER_CALL_ONLY(cudaStreamQuery_ptsz, (void *, stream))
DRIVER_CALL_ONLY(cudaEventQuery, (void *, event))

COMMON_DRIVER_CALLS(cuda)
DRIVER_CALL_ONLY(cudaGetDeviceProperties_v2, (void *, properties), (int, device))
// clang-format on
