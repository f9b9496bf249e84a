// HIP's calls on devices, streams and events.
#include "gpu/adapters/device_wrappers.h"
#include "gpu/common/find_function.h"

#define API_VERSIONS hip_versions

// clang-format off
RESET(hipDeviceReset)
DESTROY_STREAM(hipStreamDestroy)

WAIT_FOR_DEVICE(hipDeviceSynchronize)
WAIT_FOR_STREAM(hipStreamSynchronize, SHARED)
WAIT_FOR_STREAM(hipStreamSynchronize_spt, PER_THREAD)
WAIT_FOR_EVENT(hipEventSynchronize)
DRIVER_CALL_ONLY(hipStreamQuery, (void *, stream))
DRIVER_CALL_ONLY(hipStreamQuery_spt, (void *, stream))
DRIVER_CALL_ONLY(hipEventQuery, (void *, event))

COMMON_DRIVER_CALLS(hip)
DRIVER_CALL_ONLY(hipInit, (unsigned, flags))
DRIVER_CALL_ONLY(hipGetDevicePropertiesR0600, (void *, properties), (int, device))
DRIVER_CALL_ONLY(hipModuleLoad, (void **, module), (const char *, path))
DRIVER_CALL_ONLY(hipModuleLoadData, (void **, module), (const void *, image))
// clang-format on

// Programs ask for functions to learn whether they exist, so a refusal is no failure.
#undef NOTE_RESULT
#define NOTE_RESULT(call, result)
// clang-format off
AFTER(hipGetProcAddress, *out = find_wrapper_of(*out), (const char *, name), (void **, out),
      (int, version), (uint64_t, flags), (int *, status))
AFTER(hipGetDriverEntryPoint, *out = find_wrapper_of(*out), (const char *, name), (void **, out),
      (unsigned long long, flags), (int *, status))
// clang-format on
