// Ten buffers are used and dropped, and one is kept.
// The profiler's own tables, which hold every address, must not keep any.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// RUN: %with naive %t && %expect %t.prof
#include "hip_test.h"

static void *kept;

NOINLINE static void lose(void) {
  for (int i = 0; i < 10; i++)
    launch(FILL, device_bytes(1024), NULL, 256); // EXPECT: space=device leaks.definitely.blocks=10
}

int main(void) {
  kept = device_bytes(1024); // EXPECT: space=device leaks.reachable.blocks=1 finding!=leak
  lose();
}
