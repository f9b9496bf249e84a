// One function reads two arrays, and each gets its own share of that line. An accessor is shown at
// its caller, and libc's work at the line that asked for it.
// RUN: %detail_c -O0 %s -o %t && %profile %t && %expect %t.prof
// RUN: %detail_c -O2 -fno-builtin %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof lines %t.prof | FileCheck %s --check-prefix LIST
// RUN: gpu-memprof lines --function total %t.prof | FileCheck %s --check-prefix SOURCE
// RUN: gpu-memprof merge -o %t.twice %t.prof %t.prof && rm %t
// RUN: gpu-memprof lines %t.twice | FileCheck %s --check-prefix TWICE
#include <stdlib.h>
#include <string.h>

static inline __attribute__((always_inline)) long first_of(const volatile long *values) {
  return values[0];
}

// SOURCE:      3,010 23.5 KiB [[#@LINE+7]] | sum += values[i];
// SOURCE-NEXT: 3,000 23.4 KiB = host main {{.*}} many (long[1000])
// SOURCE-NEXT:    10 80 B = host main {{.*}} few (long[10])
// SOURCE-NOT:  = host
__attribute__((noinline)) static long total(const volatile long *values, int count) {
  long sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i]; // EXPECT-ACCESS: of=many reads=3000 // EXPECT-ACCESS: of=few bytes_read=80
  return sum;
}

// LIST:      many (long[1000])
// LIST-NEXT: reads bytes writes bytes side line
// LIST-NEXT: 3,000 23.4 KiB 0 0 B host total {{.*}}.c:[[#@LINE-6]]
// LIST-NEXT: 0 0 B 501 3.91 KiB host main {{.*}}.c:[[#@LINE+7]]
// LIST-NEXT: 1 8 B 0 0 B host main {{.*}}.c:[[#@LINE+7]]
// TWICE: 6,000 46.9 KiB 0 0 B host total
int main(void) {
  long *many = calloc(1000, sizeof *many); // EXPECT: name=many host.reads=3001 host.writes=501
  long *few = calloc(10, sizeof *few);     // EXPECT: name=few
  volatile size_t bytes = 4004;
  memset(many, 0, bytes); // EXPECT-ACCESS: of=many writes=501 bytes_written=4004 side=host
  long sum = first_of(many);
  for (int round = 0; round < 3; round++)
    sum += total(many, 1000);
  sum += total(few, 10);
  free(many);
  free(few);
  return (int)sum;
}
