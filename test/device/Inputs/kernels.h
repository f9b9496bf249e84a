// The kernels whose machine code the tests inspect and whose overhead the benchmark measures.
#pragma once

#include <hip/hip_runtime.h>

enum { TILE = 16 };

extern "C" __global__ void copy(const float *from, float *to, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    to[i] = from[i];
}

extern "C" __global__ void triad(float *a, const float *b, const float *c, float scale, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    a[i] = b[i] + scale * c[i];
}

extern "C" __global__ void short_triad(float *a, const float *b, const float *c, float scale,
                                       int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    a[i] = b[i] + scale * c[i];
}

extern "C" __global__ void stencil(const float *from, float *to, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * width + x;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
    to[i] = from[i - 1] + from[i + 1] + from[i - width] + from[i + width] - 4 * from[i];
}

extern "C" __global__ void reduce(const int *values, int *total, int n) {
  int sum = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    sum += values[i];
  for (int step = warpSize / 2; step; step /= 2)
    sum += __shfl_down(sum, step);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(total, sum);
}

// n is a multiple of TILE.
extern "C" __global__ void product(const float *a, const float *b, float *c, int n) {
  __shared__ float left[TILE][TILE], right[TILE][TILE];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
  float sum = 0;
  for (int start = 0; start < n; start += TILE) {
    left[y][x] = a[row * n + start + x];
    right[y][x] = b[(start + y) * n + column];
    __syncthreads();
    for (int k = 0; k < TILE; ++k)
      sum += left[y][k] * right[k][x];
    __syncthreads();
  }
  c[row * n + column] = sum;
}
