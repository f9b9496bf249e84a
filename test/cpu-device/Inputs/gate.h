// Holds a stream up until the host or another kernel lets it go, so that tests need no clock.
#pragma once

#include "expect.h"

__global__ void wait_for(volatile int *flag) {
  while (!*flag) {
  }
}

__global__ void store(volatile int *to, int value) {
  *to = value;
}

// The number's digits tell the order in which kernels ran.
__global__ void append(int *number, int digit) {
  for (int seen = 0, old = -1; seen != old;) {
    old = seen;
    seen = atomicCAS(number, old, old * 10 + digit);
  }
}

inline int *pinned(size_t count = 1) {
  int *values;
  OK(hipHostMalloc(&values, count * sizeof(int)));
  for (size_t i = 0; i < count; ++i)
    values[i] = 0;
  return values;
}

inline hipStream_t new_stream(unsigned flags = hipStreamNonBlocking) {
  hipStream_t stream;
  OK(hipStreamCreateWithFlags(&stream, flags));
  return stream;
}

inline hipEvent_t new_event() {
  hipEvent_t event;
  OK(hipEventCreate(&event));
  return event;
}

struct gate {
  volatile int *flag = pinned();
  explicit gate(hipStream_t stream) { wait_for<<<1, 1, 0, stream>>>(flag); }
  void open() { *flag = 1; }
};
