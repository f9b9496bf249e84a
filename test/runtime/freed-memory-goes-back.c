// Phases of 64 MiB in five block sizes never need much more than one phase does.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <string.h>
#include <sys/resource.h>

int main(void) {
  static void *blocks[1 << 16];
  for (size_t size = 1 << 10; size <= 1 << 22; size *= 8) {
    for (size_t i = 0; i < (64 << 20) / size; i++)
      blocks[i] = memset(malloc(size), 1, size); // EXPECT: peak_bytes=67108864
    for (size_t i = 0; i < (64 << 20) / size; i++)
      free(blocks[i]);
  }
  struct rusage usage;
  REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 100 << 10);
}
