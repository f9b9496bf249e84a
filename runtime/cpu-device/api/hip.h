// What the definitions of HIP's calls share: how they report errors, and the calls that others use.
#pragma once

#include "api/hip_abi.h"
#include "support.h"

#define HIP_API EXPORT hipError_t

// Keeps a failure for hipGetLastError, and returns it.
void keep_error(hipError_t error);
static inline hipError_t noted(hipError_t status) {
  if (status != hipSuccess)
    keep_error(status);
  return status;
}

#define REQUIRE(condition, error)                                                                  \
  do {                                                                                             \
    if (!(condition))                                                                              \
      return noted(error);                                                                         \
  } while (0)

#define TRY(call)                                                                                  \
  do {                                                                                             \
    hipError_t tried = call;                                                                       \
    REQUIRE(tried == hipSuccess, tried);                                                           \
  } while (0)

// Stores `value` and gives hipSuccess, or gives an error if `pointer` is NULL.
#define ANSWER(pointer, value)                                                                     \
  ((pointer) ? (*(pointer) = (value), hipSuccess) : noted(hipErrorInvalidValue))

#define UNUSED __attribute__((unused))

int current_device(void);
bool is_device(int device);
#define REQUIRE_DEVICE(device) REQUIRE(is_device(device), hipErrorInvalidDevice)

// HIP_VERSION of the headers that the program was built with.
int program_hip_version(void);
enum { HIP_5_3 = 50300000, HIP_6_0 = 60000000 };

// Says, once for each `was_reported`, that the device lacks `what`. Returns hipErrorNotSupported.
hipError_t report_unsupported(const char *what, _Atomic bool *was_reported);

HIP_API hipGetSymbolAddress(void **address, const void *handle);
HIP_API hipGetSymbolSize(size_t *bytes, const void *handle);
HIP_API hipEventRecord(hipEvent_t event, hipStream_t stream);
EXPORT int hipGetStreamDeviceId(hipStream_t stream);
