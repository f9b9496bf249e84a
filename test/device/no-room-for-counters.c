// The program takes all of the device's memory, so there is none for counters in its first two
// launches. They still run, with one warning and no error. After a free, 16 reads and writes are
// counted.
// RUN: %hip_c %s -o %t && env GPU_MEMPROF_CPU_MEMORY_MIB=4 \
// RUN:   GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %S/Inputs/kernels.sh merged %t 2>&1 | FileCheck %s
// RUN: %expect %t.prof
// CHECK: gpu-memprof: no room on the GPU
// CHECK-NOT: gpu-memprof
// EXPECT-PROFILE: dispatches=3 dispatches.1.measured=false dispatches.2.measured=true
#include "hip_test.h"

int main(void) {
  size_t left, all;
  int *values = device_bytes(4096); // EXPECT: space=device device=absent dispatch.2.writes=16
  OK(hipMemGetInfo(&left, &all));
  void *rest = device_bytes(left - 8192); // EXPECT: space=device finding!=unused
  launch(FILL, values, NULL, 16);
  launch(BUMP, values, NULL, 16);
  OK(hipGetLastError());
  OK(hipFree(rest));
  launch(BUMP, values, NULL, 16);
  int last;
  OK(hipMemcpy(&last, values + 15, sizeof last, hipMemcpyDeviceToHost));
  REQUIRE(last == 17);
}
