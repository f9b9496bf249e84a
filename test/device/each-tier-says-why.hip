// Each launch is served by the cheapest tier that is exact for it, and the dispatch says why.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof dispatches %t.prof | FileCheck %s
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

#include <gpu_memprof.h>

__global__ void fill(int *to, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += GRID_ITEMS)
    to[i] = i;
}

__global__ void fill_where_odd(const int *from, int *to) {
  if (from[threadIdx.x] % 2)
    to[threadIdx.x] = 1;
}

__global__ void fill_through(int *const *rows) {
  rows[threadIdx.x % 2][threadIdx.x] = 1;
}

// 0, 1, 4, 9 and so on.
__global__ void fill_squares(int *to) {
  to[threadIdx.x * threadIdx.x] = 1;
}

int main() {
  int *a, *b, **rows;
  // EXPECT-NEXT: dispatch.0.writes=1000 dispatch.1.reads=64 dispatch.2.writes=32
  // EXPECT-NEXT: dispatch.3.writes=8 dispatch.4.writes=100 dispatch.5.writes=200
  OK(hipMalloc(&a, 4000));
  OK(hipMalloc(&b, 4000));  // EXPECT: dispatch.1.writes=32 dispatch.2.writes=32 device.writes=64
  OK(hipMalloc(&rows, 16)); // EXPECT: device.reads=64
  int *both[] = {a, b};
  OK(hipMemcpy(rows, both, 16, hipMemcpyHostToDevice));

  // EXPECT-PROFILE: dispatches.0.tier=formula
  // CHECK: trip counts are affine
  fill<<<3, 100>>>(a, 1000);
  // EXPECT-PROFILE: dispatches.1.tier=blocks
  // CHECK: is not affine
  fill_where_odd<<<1, 64>>>(a, b);
  // EXPECT-PROFILE: dispatches.2.tier=lookup
  // CHECK: does not come from an argument
  fill_through<<<1, 64>>>(rows);
  // EXPECT-PROFILE: dispatches.3.tier=blocks
  // CHECK: too many cases
  fill_squares<<<1, 8>>>(a);

  // The block has ints 100 to 199. The first launch stays in it, and the second has it as its half.
  gpu_memprof_pool_alloc("pool", a + 100, 400); // EXPECT: space=pool device.writes=200
  // EXPECT-PROFILE: dispatches.4.tier=formula
  fill<<<1, 64>>>(a + 100, 100);
  // EXPECT-PROFILE: dispatches.5.tier=lookup
  // CHECK: several blocks of a pool
  fill<<<1, 64>>>(a, 200);
  OK(hipDeviceSynchronize());
}
