// Newer HIP asks for the grid's size by calls that stay in the loop. 3 groups of 64 work-items still
// copy 1,000 doubles by formula. A stride that is loaded in each turn has none.
// RUN: %hip_cpu -O2 -fgpu-memprof %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: dispatches.0.tier=formula dispatches.1.tier=blocks
#include "expect.h"

__global__ void copy(const double *from, double *to, size_t count) {
  for (size_t i = threadIdx.x + (size_t)blockDim.x * blockIdx.x; i < count;
       i += (size_t)gridDim.x * blockDim.x)
    to[i] = from[i];
}

__global__ void hop(const volatile double *stride, double *to, size_t count) {
  for (size_t i = 0; i < count; i += 100 + (size_t)*stride)
    to[i] = 1;
}

int main() {
  const size_t count = 1000, bytes = count * sizeof(double);
  double *from, *to;
  OK(hipMalloc(&from, bytes)); // EXPECT: dispatch.0.reads=1000 dispatch.1.reads=10
  OK(hipMalloc(&to, bytes));   // EXPECT: dispatch.0.writes=1000 dispatch.1.writes=10
  OK(hipMemset(from, 0, bytes));
  copy<<<3, 64>>>(from, to, count);
  hop<<<1, 1>>>(from, to, count);
  OK(hipFree(from));
  OK(hipFree(to));
}
