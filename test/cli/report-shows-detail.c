// Of 1,024 ints, the first 256 are written and the first 128 then read twice: 1 KiB each way. A
// 32nd is 32 ints, so the first 4 have 96 accesses (9 ninths) and the next 4 have 32 (3 ninths).
// RUN: %clang_memprof -fgpu-memprof-detail -O0 %s -o %t && %profile %t
// RUN: gpu-memprof report --stacks --match main %t.prof | FileCheck %s
// CHECK:      host: 256 reads of 1.00 KiB, 256 writes of 1.00 KiB
// CHECK-NEXT: heat by offset: [99993333........................]
#include <stdlib.h>

int main(void) {
  int *values = malloc(1024 * sizeof *values), sum = 0;
  for (int i = 0; i < 256; i++)
    values[i] = 1;
  for (int i = 0; i < 256; i++)
    sum += values[i % 128];
  free(values);
  return sum != 256;
}
