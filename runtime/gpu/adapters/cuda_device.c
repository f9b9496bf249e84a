// libcudart's calls on devices, streams and events.
#include "gpu/adapters/device_wrappers.h"
#include "gpu/adapters/entry_points.h"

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

// Programs ask for functions to learn whether they exist, so a refusal is no failure.
#undef NOTE_RESULT
#define NOTE_RESULT(call, result)
#define GET_ENTRY_POINT(name, ...)                                                                 \
  AFTER(name, *out = wrapper_of_entry_point(symbol, *out), (const char *, symbol), (void **, out), \
        ##__VA_ARGS__, (unsigned long long, flags), (int *, status))
// clang-format off
GET_ENTRY_POINT(cudaGetDriverEntryPoint)
GET_ENTRY_POINT(cudaGetDriverEntryPoint_ptsz)
GET_ENTRY_POINT(cudaGetDriverEntryPointByVersion, (unsigned, version))
GET_ENTRY_POINT(cudaGetDriverEntryPointByVersion_ptsz, (unsigned, version))
// clang-format on
