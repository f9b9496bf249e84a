// Checks for programs that test the CPU device, and managed arrays to bring results back in.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>

#define EXPECT(condition)                                                                          \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : (fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == hipSuccess)
#define FAILS(call, error) EXPECT((call) == (error) && hipGetLastError() == (error))

template <typename T> T *zeros(size_t count) {
  T *array;
  OK(hipMallocManaged(&array, count * sizeof(T)));
  OK(hipMemset(array, 0, count * sizeof(T)));
  return array;
}

inline void finish() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
}

inline int wave_size() {
  int size;
  OK(hipDeviceGetAttribute(&size, hipDeviceAttributeWarpSize, 0));
  return size;
}
