// Each buffer has as many MiB as its name says, and kernels read this many KiB of it:
//
//   all the time:  a6 (6), b5 (6), spare5 (7), counted8 (an atomic)
//   at first:      early9 (1)
//   later:         late4 (20)
//
// So 6 + 5 + 5 + 8 + 9 = 33 MiB are held at first, and 28 MiB later.
// RUN: %hip_lean -O1 -fgpu-memprof %s -o %t && %profile %t
// DEFINE: %{moved} = 2>%t.err | sed -n 's/^move .*"\(.*\)".*/\1/p' | sort | xargs echo moved:
// RUN: %placement %t.prof %{moved} | grep -x 'moved: a6 b5 early9 late4 spare5'
// RUN: %placement --fit 33M %t.prof %{moved} | grep -x moved:
// RUN: %placement --fit '28 MiB' %t.prof %{moved} | grep -x 'moved: early9'
// RUN: %placement --fit 28M --match spare %t.prof %{moved} | grep -x 'moved: spare5'
//
// For 27 MiB the cheapest buffer, early9, is of no use: a6 lowers both peaks, at 6 KiB.
// RUN: %placement --fit 27M %t.prof %{moved} | grep -x 'moved: a6'
//
// For 18 MiB, 15 must go at first and 10 later: 1 + 6 + 6 = 13 KiB. That leaves 28 - 11 = 17 MiB.
// RUN: %placement --fit 18M %t.prof %{moved} | grep -x 'moved: a6 b5 early9'
// RUN: FileCheck %s <%t.err
// CHECK: Keep 8.00 MiB from {{.*}}"counted8"; must stay: kernels use atomics on it
// CHECK: Moved: 20.0 MiB at 3 of 6 sites, with up to 13.0 KiB on the bus. The peak of 33.0 MiB becomes at most 17.0 MiB
//
// RUN: not %placement --fit 7M %t.prof 2>&1 | FileCheck %s --check-prefix=NEVER
// NEVER: --fit 7.00 MiB cannot be reached: up to 8,388,608 bytes (8.00 MiB) must stay on the device
// NEVER-SAME: The largest is 8.00 MiB from {{.*}}counted8{{.*}}atomics
// RUN: not %placement --fit 1,5G %t.prof 2>%t.err && grep "fit '1,5G' is ambiguous" %t.err
//
// Two processes' steps cannot be compared, so all 37 MiB count at once, and 10 must go for 27. With
// early9, a6 and b5 cost the same, and b5 is the smaller.
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.2.prof %t
// RUN: %placement --fit 27M %t.prof %t.2.prof %{moved} | grep -x 'moved: b5 early9'
#include "lean_hip.h"

#include <gpu_memprof.h>

__global__ void read(const volatile int *ints) {
  (void)ints[blockIdx.x * blockDim.x + threadIdx.x];
}

__global__ void count(int *counter) {
  atomicAdd(counter, 1);
}

static int *named(const char *name, size_t mib) {
  int *ints = nullptr;
  (void)hipMalloc(&ints, mib << 20);
  gpu_memprof_label(ints, name);
  return ints;
}

static int *touch(int *ints, unsigned kib) {
  read<<<kib, 256>>>(ints);
  return ints;
}

int main() {
  touch(named("a6", 6), 6);
  touch(named("b5", 5), 6);
  touch(named("spare5", 5), 7);
  count<<<1, 1>>>(named("counted8", 8));
  (void)hipFree(touch(named("early9", 9), 1));
  touch(named("late4", 4), 20);
  return hipDeviceSynchronize();
}
