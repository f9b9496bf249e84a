// For each of 1,500 sizes, the middle one of three blocks is written at both ends: 3,000 accesses.
// Its neighbours and its successor at the same address get none.
// RUN: for level in 0 2; do %build_c -O$level %s -o %t && %profile %t && %expect %t.prof || exit 1; done
#include "check.h"

int main(void) {
  int reuses = 0;
  for (size_t step = 1; step <= 1500; step++) {
    size_t size = step < 1000 ? step : (step - 999) * 509;
    char *before = malloc(size); // EXPECT: allocs=1500 host.accesses=0
    char *middle = malloc(size); // EXPECT: allocs=1500 host.accesses=3000
    char *after = malloc(size);  // EXPECT: allocs=1500 host.accesses=0
    touch(middle, 1);
    touch(middle + size - 1, 1);
    free(before), free(after), free(middle);
    char *again = malloc(size); // EXPECT: allocs=1500 host.accesses=0
    reuses += again == middle;
    free(again);
  }
  REQUIRE(reuses > 1000);
}
