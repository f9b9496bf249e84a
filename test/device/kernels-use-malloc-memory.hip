// Where the host and the device share memory, kernels use malloc's blocks. Those that a kernel is
// given have its counts, in every tier. One that it finds by itself is not called cold or unused.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %t && %expect %t.prof
// RUN: %hip_lean -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: %profile %t hidden && %expect %t.prof --prefix HIDDEN
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

#include <stdlib.h>

__global__ void copy(const int *from, int *to) {
  to[blockIdx.x * 256 + threadIdx.x] = from[blockIdx.x * 256 + threadIdx.x];
}

__global__ void fill_through(int *const *row) {
  (*row)[threadIdx.x] = 1;
}

int *volatile kept, *volatile idle;

int main(int count, char **) {
  constexpr size_t bytes = 65536 * sizeof(int);
  // EXPECT-NEXT: device.reads=65536 device.accesses=65536 host.accesses=0 finding!=unused
  int *freed = (int *)calloc(1, bytes);
  kept = (int *)malloc(bytes); // EXPECT: device.writes=65536 device.accesses=65536 finding!=cold
  // HIDDEN-NEXT: device=absent finding!=unused finding!=cold
  idle = (int *)malloc(bytes); // EXPECT: device=absent finding=unused
  copy<<<256, 256>>>(freed, kept);
  OK(hipDeviceSynchronize());
  free(freed);

  if (count > 1) {
    int **row;
    OK(hipHostMalloc(&row, sizeof *row));
    *row = idle;
    fill_through<<<1, 1>>>(row);
    OK(hipDeviceSynchronize());
  }
}
