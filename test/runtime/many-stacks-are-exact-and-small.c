// 32,768 stacks allocate 1, 2 and 3 times 24 bytes in changing orders, while checkpoints rewrite their
// totals. One more stack has more blocks than the short form of its figures can count.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: test $(wc -c < %t.prof) -lt $((32768 * 100))
// RUN: gpu-memprof export --format terse %t.prof | grep -c '^MIB:[0-9]*/3/48.00/24/72/2.00/1/3/' \
// RUN:   | grep -x 32768
// NOLINTBEGIN(bugprone-branch-clone)
#include "check.h"

#include <unistd.h>

enum { LEVELS = 15 };

__attribute__((noinline, disable_tail_calls)) static void descend(unsigned path, int level,
                                                                  int round) {
  if (level == LEVELS) {
    // EXPECT-NEXT: contexts=32768 allocs=98304 bytes_allocated=4718592 host.accesses=196608
    free(touch(malloc(24UL * round), round));
  } else if (path >> level & 1) {
    __asm__ volatile("# one");
    descend(path, level + 1, round);
    __asm__ volatile("# one");
  } else {
    __asm__ volatile("# zero");
    descend(path, level + 1, round);
    __asm__ volatile("# zero");
  }
}

int main(void) {
#pragma clang loop unroll(disable)
  for (int round = 1; round <= 3; round++) {
    for (unsigned i = 0; i < 1 << LEVELS; i++)
      descend(round == 3 ? i * 77 : i, 0, round);
    usleep(100000);
  }
  for (int i = 0; i < 200000; i++) {
    // EXPECT-NEXT: allocs=200000 bytes_allocated=2300000 min_size=10 max_size=13 host.accesses=200000
    free(touch(malloc(10 + i % 4), 1));
  }
}
// NOLINTEND(bugprone-branch-clone)
