// A huge block takes the addresses of three that were freed, and is still one block.
// RUN: %build_c %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: leaks.definitely.bytes=0 leaks.reachable.bytes=157286400
#include "check.h"

static void *volatile kept;

int main(void) {
  void *earlier[3];
  for (int i = 0; i < 3; i++)
    earlier[i] = touch(malloc(40 << 20), 1);
  for (int i = 0; i < 3; i++)
    free(earlier[i]);
  kept = touch(malloc(150 << 20), 5); // EXPECT: allocs=1 host.accesses=5
}
