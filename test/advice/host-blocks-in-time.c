// Three blocks each sit still through 1.2 s on the test's own clock: before, between and after their
// uses. The dumps stand in for the checkpoints. One access to each of 16 pages in that time is far
// under the 0.05 per byte and second that is cold.
// RUN: %clang_memprof %s %fake_clock -o %t && %profile %t && %expect %t.prof
#include "../Inputs/check.h"
#include "../Inputs/fake_clock.h"

#include <sanitizer/memprof_interface.h>

enum { BYTES = 64 << 10 };

int main(void) {
  char *early = malloc(BYTES);          // EXPECT: finding=early-alloc finding!=idle finding=cold
  char *idle = touch(malloc(BYTES), 1); // EXPECT: finding=idle finding!=late-free
  char *late = touch(malloc(BYTES), 1); // EXPECT: finding=late-free finding!=early-alloc
  char *busy = touch(malloc(BYTES), 1); // EXPECT: finding!=idle finding!=late-free finding!=cold
  __memprof_profile_dump();
  for (int step = 0; step < 12; step++) {
    advance_clock(100);
    touch(busy, 10 * BYTES);
  }
  __memprof_profile_dump();
  for (int offset = 0; offset < BYTES; offset += 4096)
    touch(early + offset, 1);
  free(early);
  free(touch(idle, 1));
  free(late);
  free(touch(busy, 1));
}
