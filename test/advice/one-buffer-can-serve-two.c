// `second` is first used after the last use of `first`, so sharing saves its 1 MiB. `busy` overlaps
// both, and `large` fits in none: the peak goes from 5 MiB to 4.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof
// RUN: gpu-memprof advise %t.prof | FileCheck %s
// CHECK: warning: second (int[262144]): 1.00 MiB, first used after the last use of the buffer from {{.*}} first
// CHECK: = saves 1.00 MiB at the device peak
// CHECK: lowers the device peak from 5.00 MiB to 4.00 MiB.
#include "../device/Inputs/hip_test.h"

enum { MIB = 1 << 20 };

int main(void) {
  int *busy = device_bytes(MIB);      // EXPECT: space=device finding!=reusable
  int *first = device_bytes(MIB);     // EXPECT: space=device finding!=reusable
  int *second = device_bytes(MIB);    // EXPECT: space=device finding=reusable
  int *large = device_bytes(2 * MIB); // EXPECT: space=device finding!=reusable
  int *order[] = {busy, first, second, large, second, busy};
  for (int i = 0; i < 6; i++)
    launch(BUMP, order[i], NULL, 1024);
  OK(hipFree(busy) | hipFree(first) | hipFree(second) | hipFree(large));
}
