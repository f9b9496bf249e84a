// The compiler may expand a copy or call libc for it; either way n bytes are ceil(n / 8) accesses.
// Sizes 3, 24, 100, 129 and 4,000 make 1 + 3 + 13 + 17 + 500 = 534, for each of the three calls.
// RUN: for flags in -O0 -O2 -Oz "-O2 -fgpu-memprof-naive" "-O2 -fgpu-memprof-detail"; do \
// RUN:   %clang_memprof $flags %s -o %t && %profile %t && %expect %t.prof || exit 1; done
#include <stdlib.h>
#include <string.h>

static char *volatile from, *volatile to, *volatile moved;

#define COPY(bytes) memset(from, 1, bytes), memcpy(to, from, bytes), memmove(moved, to, bytes)

int main(void) {
  from = malloc(4000);  // EXPECT: host.accesses=1068
  to = malloc(4000);    // EXPECT: host.accesses=1068
  moved = malloc(4000); // EXPECT: host.accesses=534
  COPY(3), COPY(24), COPY(100), COPY(129), COPY(4000);
}
