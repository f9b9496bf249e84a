// One line makes a buffer of 1 MiB that nobody uses, from three callers. Another is written and
// never read, 16 times over: it should go, and so gets no advice to keep it for reuse.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// EXPECT-PROFILE: findings=2 findings.1.kind=unused findings.1.contexts=3 findings.1.peak_saving=3145728
#include "../device/Inputs/hip_test.h"

static void *spares[3];

static void add_spare(int index) {
  OK(hipMalloc(&spares[index], 1 << 20));
}

int main(void) {
  add_spare(0);
  add_spare(1);
  add_spare(2);
  for (int i = 0; i < 16; i++) {
    void *scratch = device_bytes(1 << 20); // EXPECT: space=device finding=never-read finding!=churn
    OK(hipMemset(scratch, 0, 1 << 20) | hipFree(scratch));
  }
}
