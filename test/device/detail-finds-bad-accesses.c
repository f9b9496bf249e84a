// A kernel of 100 items overruns a buffer of 96 ints, and another reads 16 ints of a freed buffer.
// RUN: %hip_c -fgpu-memprof-detail %s -o %t && %with detail %t && %expect %t.prof
// RUN: gpu-memprof advise --no-sources %t.prof | FileCheck %s
// CHECK: error: write of 4 bytes at offset 384 of a block of 384 bytes in {{.*}}library.hip:[[#FILL:]], 4 times [invalid-write]
// CHECK: library.hip:[[#FILL]]: note: it happened here
// CHECK-NEXT: KERNEL(fill,
// CHECK: error: access of 4 bytes at offset 0 of a freed block of 64 bytes in {{.*}}library.hip:[[#FILL-1]], 16 times [use-after-free]
#include "hip_test.h"

int main(void) {
  void *tight = device_bytes(384); // EXPECT: space=device device.writes=96 finding=invalid-write
  launch(FILL, tight, NULL, 100);

  void *to = device_bytes(64);    // EXPECT: space=device device.writes=32 finding!=use-after-free
  void *freed = device_bytes(64); // EXPECT: space=device device.reads=16 finding=use-after-free
  launch(COPY, freed, to, 16);
  OK(hipFree(freed));
  launch(COPY, freed, to, 16);

  // The next buffer may have the same address, and its uses are good.
  void *next = device_bytes(64); // EXPECT: space=device device.writes=16 finding!=use-after-free
  launch(FILL, next, NULL, 16);
}
