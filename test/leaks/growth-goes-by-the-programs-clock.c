// The answers are the same at once and over 1.5 s of the test's own clock. A table of 500 rows is
// loaded and freed. Beside it, one allocation in two keeps 4,000 bytes: 2,000 for each allocation.
// RUN: gcc -g -I%inputs %s %fake_clock -o %t
// RUN: for ms in 0 100; do \
// RUN:   gpu-memprof run -q -o %t.prof %t $ms && gpu-memprof check -l growth=0 %t.prof && \
// RUN:   gpu-memprof run -q -o %t.prof %t $ms keep && %expect %t.prof || exit 1; done

// A script that runs for a moment fills its interpreter's tables to the end.
// RUN: gpu-memprof run -q -o %t.prof -- %python -c 'import argparse, json'
// RUN: gpu-memprof check -l findings.growth=0 %t.prof
#include "fake_clock.h"

#include <stdlib.h>

static void *volatile rows[500], *volatile kept[500];

int main(int argc, char **argv) {
  long ms = strtol(argv[1], NULL, 10);
  for (int i = 0; i < 500; i++) {
    rows[i] = malloc(4096); // EXPECT: finding!=growth
    if (argc > 2)
      // EXPECT-NEXT: finding=growth growth.bytes_per_allocation>1980 growth.bytes_per_allocation<2020
      kept[i] = malloc(4000);
    if (ms && i % 34 == 0)
      advance_clock(ms);
  }
  for (int i = 0; i < 500; i++)
    free(rows[i]);
}
