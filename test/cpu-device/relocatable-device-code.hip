// With -fgpu-rdc a kernel calls a function and reads a variable of another source, here through an
// archive and a pointer. 64 lanes each bring 3, so the vote counts 64 and the sum is 64 * 3 + 7.
// RUN: %hip_cpu -O1 -fgpu-rdc -c %s -o %t.main.o
// RUN: %hip_cpu -O1 -fgpu-rdc -nogpuinc -DOTHER -c %s -o %t.other.o
// RUN: rm -f %t.a && llvm-ar rc %t.a %t.other.o
// RUN: %hip_cpu -fgpu-rdc %t.main.o %t.a -o %t && %t
// RUN: not %hip_cpu -fgpu-rdc %t.main.o -o %t 2>&1 | FileCheck %s
// CHECK: cannot run a use of '{{offset|chosen}}', which no linked device code defines
#ifdef OTHER

#include "Inputs/builtins.h"

static __device__ int times_lanes(int value) {
  return value * __builtin_popcountll(__builtin_amdgcn_read_exec());
}

__device__ int offset = 7;
__device__ int (*chosen)(int) = times_lanes;

#else

#include "Inputs/expect.h"

extern __device__ int offset;
extern __device__ int (*chosen)(int);

__global__ void kernel(int *out) {
  out[threadIdx.x] = chosen(3) + offset;
}

int main() {
  int *out = zeros<int>(64);
  kernel<<<1, 64>>>(out);
  finish();
  EXPECT(out[0] == 199 && out[63] == 199);
}

#endif
