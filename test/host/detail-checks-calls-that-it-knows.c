// A call that has been counted before takes the fast path, which must still see a block's end, its
// size and its free. Accesses on both sides of a branch are counted together only if both happen.
// RUN: for level in 0 2; do %build_c -O$level -fgpu-memprof-detail %s -o %t && %profile %t \
// RUN:   && %expect %t.prof || exit 1; done
// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-security.ArrayBound)
#include "check.h"

NOINLINE static void set(volatile char *block, size_t at) {
  block[at] = 1;
}

NOINLINE static char *of_any_size(size_t bytes) {
  // 32 and 64 bytes are written once each, so each bin has 3. The overrun is not counted.
  // EXPECT-NEXT: host.writes=96 host.heat.0=3 host.heat.31=3 finding=invalid-write
  return calloc(bytes, 1);
}

NOINLINE static void read_around_a_branch(volatile long *words, int turn) {
  (void)words[0];
  if (turn % 2)
    (void)words[1];
  (void)words[2];
  if (turn == 3)
    free((void *)words);
  (void)words[3];
}

int main(int argc, char **argv) {
  (void)argv;
  // EXPECT-NEXT: finding=invalid-write host.writes=5
  char *five = malloc(5);
  for (size_t at = 0; at < 7; at++)
    set(five, at);

  for (volatile size_t bytes = 64; bytes >= 32; bytes /= 2) {
    char *block = of_any_size(bytes);
    for (size_t at = 0; at < bytes + (bytes == 32); at++)
      set(block, at);
  }

  // Words 0 and 2 are read four times, word 1 twice, and word 3 three times before the free.
  // EXPECT-NEXT: host.reads=13 host.heat.8=2 host.heat.24=3 finding=use-after-free
  volatile long *words = calloc(4, sizeof(long));
  for (int turn = 0; turn < 3 + argc; turn++)
    read_around_a_branch(words, turn);

  // Its size does not fit in a block's header, and it lies in many chunks.
  const size_t step = (size_t)1 << 27, huge_bytes = 33 * step;
  // EXPECT-NEXT: host.writes=66 host.heat.0=4 host.heat.31=2 finding=invalid-write
  char *huge = malloc(huge_bytes);
  REQUIRE(huge);
  for (size_t i = 0; i < 2 * 33; i++)
    set(huge, i % 33 * step);
  set(huge, huge_bytes);
}
// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-security.ArrayBound)
