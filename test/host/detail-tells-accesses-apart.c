// 32 words are written once each, the first is read 10 times, and the last gets one atomic add, which
// is one access but a read and a write. Accesses that miss a block are reported and not counted.
// RUN: for level in 0 2; do %build_c -O$level -fgpu-memprof-detail %s -o %t && %profile %t \
// RUN:   && %expect %t.prof || exit 1; done
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-security.ArrayBound)
#include "check.h"
#include <string.h>

int main(void) {
  // EXPECT-NEXT: host.accesses=43 host.reads=11 host.writes=33 host.bytes_read=88
  // EXPECT-NEXT: host.bytes_written=264 host.heat.0=11 host.heat.1=1 host.heat.31=2
  volatile long *words = malloc(32 * sizeof(long));
  for (int i = 0; i < 32; i++)
    words[i] = i;
  for (int i = 0; i < 10; i++)
    (void)words[0];
  __atomic_fetch_add(&words[31], 1, __ATOMIC_RELAXED);

  // EXPECT-NEXT: host.writes=13 host.bytes_written=100 host.heat.0=1 host.heat.1=0
  memset(malloc(100), 0, 100);
  // EXPECT-NEXT: finding=invalid-write host.accesses=16
  volatile char *past = malloc(16);
  for (int i = 0; i <= 16; i++)
    past[i] = 0;
  // EXPECT-NEXT: finding=invalid-read finding!=invalid-write
  volatile char *before = malloc(64);
  (void)before[-1];
  // EXPECT-NEXT: finding=invalid-write
  memset(malloc(20), 0, 21);
  // EXPECT-NEXT: finding=use-after-free
  volatile char *freed = malloc(8);
  free((void *)freed);
  free(malloc(8)); // EXPECT: finding!=use-after-free
  (void)*freed;
}
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-security.ArrayBound)
