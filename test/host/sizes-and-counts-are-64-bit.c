// 5 GiB is 5,368,709,120 bytes. Each comparison is a range of that size, 671,088,640 accesses, so
// seven of them and one store are 4,697,620,481, which is past 2^32. A size of 0 stays 0.
// RUN: %build_c -O2 %s -o %t && %profile %t && %expect %t.prof
#include "check.h"
#include <string.h>
#include <sys/resource.h>

int main(void) {
  volatile size_t size = (size_t)5 << 30;
  // EXPECT-NEXT: max_size=5368709120 peak_bytes=5368709120 host.accesses=4697620481
  char *huge = touch(calloc(size, 1), 1);
  char *other = calloc(size, 1);
  for (int i = 0; i < 7; i++)
    REQUIRE(memcmp(huge, other, size) > 0);
  free(huge), free(other);
  // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI)
  free(malloc(0)); // EXPECT: allocs=1 min_size=0 max_size=0 bytes_allocated=0

  struct rusage usage;
  REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 64 << 10);
}
