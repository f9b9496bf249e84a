// Four 8-byte stores cover all of a 32-byte block, and two the outer quarters of another. An array
// is hot from end to end though most of each element is never touched, and the report says so.
// RUN: %detail_c -O2 %s -o %t && %profile %t
// RUN: gpu-memprof report --stacks --sort bytes %t.prof | FileCheck %s
// CHECK:      heat by offset: [99999999999999999999999999999999]
// CHECK-NEXT: only 8 of each 64 bytes are accessed
// CHECK:      heat by offset: [99999999................99999999]
// CHECK:      heat by offset: [99999999999999999999999999999999]
#include <stdlib.h>

int main(void) {
  volatile long *sparse = malloc(64UL * 3200), *ends = malloc(64), *whole = malloc(32);
  for (long i = 0; i < 3200; i++)
    sparse[8 * i] = 1;
  for (int i = 0; i < 2; i++) {
    ends[i] = 1;
    ends[6 + i] = 1;
  }
  for (int i = 0; i < 4; i++)
    whole[i] = 1;
  free((void *)sparse);
  free((void *)ends);
  free((void *)whole);
}
