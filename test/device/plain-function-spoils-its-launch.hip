// With -fgpu-rdc a kernel may call a function that was built without counting. What that does is
// unknown, so the launch is not measured. A launch that does not reach the call writes 64 ints.
// REQUIRES: full-suite
// RUN: %hip_lean -fno-gpu-memprof -O1 -fgpu-rdc -DPLAIN -c %s -o %t.plain.o
// RUN: %hip_lean -O1 -fgpu-rdc -c %s -o %t.o
// RUN: %hip_lean -fgpu-rdc --hip-link %t.o %t.plain.o -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof diff %t.prof %t.prof | FileCheck %s --implicit-check-not=accesses
// CHECK: device peak
// EXPECT-PROFILE: dispatches.0.measured=true dispatches.1.measured=false
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

__device__ void store(int *to);

#ifdef PLAIN

__device__ void store(int *to) {
  *to = 2;
}

#else

__global__ void fill(int *to, bool calls) {
  if (calls)
    store(to + threadIdx.x);
  else
    to[threadIdx.x] = 1;
}

int main() {
  int *buffer, last;
  OK(hipMalloc(&buffer, 256)); // EXPECT: dispatch.0.writes=64 device=absent
  fill<<<1, 64>>>(buffer, false);
  fill<<<1, 64>>>(buffer, true);
  OK(hipMemcpy(&last, buffer + 63, sizeof last, hipMemcpyDeviceToHost));
  REQUIRE(last == 2);
}

#endif
