// For 1.5 s on the test's own clock, one site takes 100 blocks of 1,000 bytes in each 100 ms, which is
// 1,000,000 bytes a second, and another holds steady.
// RUN: gcc -g -I%inputs %s %fake_clock -o %t
// RUN: gpu-memprof run -q -o %t.prof %t && %expect %t.prof
// RUN: gpu-memprof growth %t.prof | grep 'Growth in host memory: .* per second'
#include "fake_clock.h"
#include <stdlib.h>

static void *volatile sink;

int main(void) {
  sink = malloc(1 << 20); // EXPECT: growth.bytes_per_second=0
  for (int step = 0; step < 15; step++) {
    for (int i = 0; i < 100; i++)
      sink = malloc(1000); // EXPECT: growth.bytes_per_second=1000000
    advance_clock(100);
  }
}
