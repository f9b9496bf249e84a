// Three stores that one call counts: the one that misses its block is reported with its own line,
// and the other two still count. So it is in a loop, and on the second call of each.
// RUN: %detail_c -O2 %s -o %t && %profile %t && %expect %t.prof
// NOLINTBEGIN(clang-analyzer-security.ArrayBound)
#include <stdlib.h>

__attribute__((noinline)) static void fill(volatile int *at) {
  at[0] = 1; // EXPECT-ACCESS: of=small writes=1 // EXPECT-ACCESS: of=large writes=2
  at[4] = 2; // EXPECT-ACCESS: of=small writes=absent finding=invalid-write
  at[1] = 3; // EXPECT-ACCESS: of=small writes=1 finding!=invalid-write
}

__attribute__((noinline)) static void fill_pairs(volatile int *at, long count) {
#pragma nounroll
  for (long i = 0; i < count; i++) {
    at[2 * i] = 1;     // EXPECT-ACCESS: of=odd writes=7 finding!=invalid-write
    at[2 * i + 1] = 2; // EXPECT-ACCESS: of=odd writes=6 finding=invalid-write
  }
}

int main(void) {
  int *large = malloc(5 * sizeof *large); // EXPECT: name=large host.accesses=6
  int *small = malloc(4 * sizeof *small); // EXPECT: name=small host.accesses=2
  int *odd = malloc(5 * sizeof *odd);     // EXPECT: name=odd
  volatile long pairs = 2;
  fill(large);
  fill(large);
  fill(small);
  fill_pairs(odd, pairs);
  fill_pairs(odd, pairs);
  fill_pairs(odd, pairs + 1);
  free(large);
  free(small);
  free(odd);
}
// NOLINTEND(clang-analyzer-security.ArrayBound)
