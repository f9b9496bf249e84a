// HIP's declarations, and how our definitions of them report errors.
#pragma once

#include "support.h"

#pragma GCC visibility push(default)
#include <hip/hip_runtime_api.h>
#pragma GCC visibility pop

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

// Ends a call whose one result is `value`.
#define ANSWER(pointer, value)                                                                     \
  ((pointer) ? (*(pointer) = (value), hipSuccess) : noted(hipErrorInvalidValue))

#define UNUSED __attribute__((unused))

int current_device(void);
bool is_device(int device);
