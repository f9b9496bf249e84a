// Four threads share 100,000 stores, and each allocates a block of its own.
// REQUIRES: full-suite
// RUN: %build_c -O2 -fopenmp %s -o %t && %profile %t && %expect %t.prof
#include "check.h"

int main(void) {
  volatile int *numbers = malloc(100000 * sizeof(int)); // EXPECT: host.accesses=100000
#pragma omp parallel num_threads(4)
  {
    free(touch(malloc(8), 3)); // EXPECT: allocs=4 host.accesses=12
#pragma omp for schedule(dynamic, 100)
    for (int i = 0; i < 100000; i++)
      numbers[i] = i;
  }
  free((void *)numbers);
}
