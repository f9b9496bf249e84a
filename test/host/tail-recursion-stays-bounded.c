// 50,000,000 calls between two functions fit the stack only as jumps. Each stores once.
// RUN: %build_c -O2 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"

static long odd(volatile long *block, long left);

NOINLINE static long even(volatile long *block, long left) {
  return left ? (*block = left, odd(block, left - 1)) : 0;
}

NOINLINE static long odd(volatile long *block, long left) {
  return left ? (block[1] = left, even(block, left - 1)) : 1;
}

int main(void) {
  long *block = malloc(16); // EXPECT: host.accesses=50000000
  REQUIRE(even(block, 50000000) == 0);
  free(block);
}
