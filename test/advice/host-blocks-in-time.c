// Three blocks each sit still through a pause of 1.2 s: before, between and after their uses. The
// dumps stand in for the checkpoints, so that no timing matters. One access to 64 KiB in that
// time is far under the 0.05 per byte and second that is cold.
// RUN: %clang_memprof %s -o %t && %profile %t && %expect %t.prof
#include "../Inputs/check.h"

#include <sanitizer/memprof_interface.h>
#include <unistd.h>

enum { BYTES = 64 << 10 };

int main(void) {
  char *early = malloc(BYTES);          // EXPECT: finding=early-alloc finding!=idle finding=cold
  char *idle = touch(malloc(BYTES), 1); // EXPECT: finding=idle finding!=late-free
  char *late = touch(malloc(BYTES), 1); // EXPECT: finding=late-free finding!=early-alloc
  char *busy = touch(malloc(BYTES), 1); // EXPECT: finding!=idle finding!=late-free finding!=cold
  __memprof_profile_dump();
  for (int step = 0; step < 12; step++) {
    usleep(100000);
    touch(busy, 10 * BYTES);
  }
  __memprof_profile_dump();
  free(touch(early, 1));
  free(touch(idle, 1));
  free(late);
  free(touch(busy, 1));
}
