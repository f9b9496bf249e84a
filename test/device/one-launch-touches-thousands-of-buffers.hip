// One launch writes an int to each of 3,000 buffers, which is more than its slot has entries for.
// Then 200 new buffers come one by one, which the table lacks, and a launch writes to each.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: %hip_lean -O2 -fgpu-memprof-exact-waves %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: dispatches=201 dispatches.0.measured=true
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

__global__ void touch(int *const *buffers) {
  *buffers[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main() {
  int **buffers;
  OK(hipHostMalloc(&buffers, 3200 * sizeof *buffers));
  for (int i = 0; i < 3000; ++i)
    OK(hipMalloc(&buffers[i], 4)); // EXPECT: space=device device.writes=3000
  touch<<<30, 100>>>(buffers);
  for (int i = 3000; i < 3200; ++i) {
    OK(hipMalloc(&buffers[i], 4)); // EXPECT: space=device device.writes=200
    touch<<<1, 1>>>(buffers + i);
  }
  OK(hipDeviceSynchronize());
}
