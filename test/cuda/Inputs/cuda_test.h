// What the tests of CUDA kernels start with.
#pragma once

#include "../../Inputs/check.h"

#include <assert.h>

#define OK(call) REQUIRE((call) == cudaSuccess)
#define ALL 0xffffffffu

// Zeroed, and never freed.
template <typename T = int> T *managed(size_t count) {
  T *values;
  OK(cudaMallocManaged(&values, count * sizeof(T)));
  OK(cudaMemset(values, 0, count * sizeof(T)));
  OK(cudaDeviceSynchronize());
  return values;
}

// Runs a kernel that takes an array of zeros, with an int for each thread. Returns the array.
inline int *run(void (*kernel)(int *), int threads, int blocks = 1) {
  int *out = managed(threads * blocks);
  kernel<<<blocks, threads>>>(out);
  OK(cudaGetLastError());
  OK(cudaDeviceSynchronize());
  return out;
}

// `expected` is an expression of the thread's number `i`.
#define CHECK_EACH(kernel, threads, expected)                                                      \
  for (int *out = run(kernel, threads), i = 0; i < threads; ++i)                                   \
  REQUIRE(out[i] == (int)(expected))
