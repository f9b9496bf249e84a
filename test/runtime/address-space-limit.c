// Under a limit of 256 MiB the program gets at least 150 blocks of 1 MiB before malloc fails as libc's
// would. What came before and after is counted.
// RUN: %build_c -O1 %s -o %t && (ulimit -v 262144 && %profile %t) && %expect %t.prof
// EXPECT-PROFILE: complete=true
#include "check.h"
#include <errno.h>

int main(void) {
  static void *blocks[256];
  int count = 0;
  free(touch(malloc(10), 3));               // EXPECT: host.accesses=3
  while ((blocks[count] = malloc(1 << 20))) // EXPECT: allocs>=150 live_blocks=0
    count++;
  REQUIRE(errno == ENOMEM);
  while (count)
    free(blocks[--count]);
  free(touch(malloc(10), 4)); // EXPECT: host.accesses=4
}
