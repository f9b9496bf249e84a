// Two units each have a copy of one kernel template, in separate code objects or linked as one.
// Each launch writes 64 ints. A third unit is not instrumented, so its launch is not measured.
//
// REQUIRES: full-suite
// RUN: %hip_lean -O1 -c %s -o %t.a.o -DFIRST && %hip_lean -O1 -c %s -o %t.b.o
// RUN: %hip_lean %t.a.o %t.b.o -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O1 -fgpu-memprof-naive -c %s -o %t.a.o -DFIRST
// RUN: %hip_lean -O1 -fgpu-memprof-naive -c %s -o %t.b.o
// RUN: %hip_lean %t.a.o %t.b.o -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O1 -fgpu-rdc -DRDC -c %s -o %t.a.o -DFIRST
// RUN: %hip_lean -O1 -fgpu-rdc -DRDC -c %s -o %t.b.o
// RUN: %hip_lean -fno-gpu-memprof -O1 -fgpu-rdc -DPLAIN -c %s -o %t.c.o
// RUN: %hip_lean -fgpu-rdc --hip-link %t.a.o %t.b.o %t.c.o -o %t && %profile %t
// RUN: %expect %t.prof && %expect %t.prof --prefix RDC
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

template <typename T> __global__ void fill(T *to) {
  to[threadIdx.x] = 1;
}
void fill_from_second(int *to);
__device__ void store(int *to);
__global__ void plain(int *to);

#if defined(PLAIN)

__global__ void plain(int *to) {
  to[threadIdx.x] = 3;
}

#elif !defined(FIRST)

void fill_from_second(int *to) {
  fill<<<1, 64>>>(to);
}
__device__ void store(int *to) {
  *to = 2;
}

#else

#ifdef RDC
__global__ void call_second(int *to) {
  store(to + threadIdx.x);
}
#endif

int main() {
  int *buffer;
  OK(hipMalloc(&buffer, 256)); // EXPECT: device.writes=128 dispatch.1.bytes_written=256
  fill<<<1, 64>>>(buffer);
  fill_from_second(buffer);
  OK(hipFree(buffer));
#ifdef RDC
  OK(hipMalloc(&buffer, 256)); // RDC: dispatch.2.writes=64 device=absent
  call_second<<<1, 64>>>(buffer);
  plain<<<1, 64>>>(buffer); // RDC-PROFILE: dispatches=4 dispatches.3.measured=false
#endif
}

#endif
