// What the tests in C start with.
#pragma once

#include "library.h"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>

static inline void *device_bytes(size_t bytes) {
  void *buffer;
  OK(hipMalloc(&buffer, bytes));
  return buffer;
}
