// 40 blocks of 1 MiB are 40 * 256 pages. 1,000 blocks of 16 bytes cost a two-hundredth of
// that. The blocks that OpenMP and stdio make for themselves are not the user's.
// RUN: %build_c -fopenmp %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof advise --no-sources %t.prof | FileCheck %s
// EXPECT-PROFILE: findings=1
// CHECK: 40 blocks of 40.0 MiB in all, {{.*}} at a cost of up to 10,240 page faults [churn]
// CHECK: and 1 other stack through this line
#include "check.h"

#include <string.h>

static void step(void) {
  free(memset(malloc(1 << 20), 1, 1 << 20)); // EXPECT: finding=churn
}

int main(void) {
  for (int i = 0; i < 20; i++) {
    step();
    step();
  }
  for (int i = 0; i < 1000; i++) {
    free(touch(malloc(16), 1));
#pragma omp parallel num_threads(2)
    touch(&(char){0}, 1);
  }
  for (int i = 0; i < 5000; i++) {
    FILE *file = fopen("/dev/null", "r");
    REQUIRE(file && fclose(file) == 0);
  }
}
