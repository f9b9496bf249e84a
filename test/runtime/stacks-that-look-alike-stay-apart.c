// All these stacks reach malloc from one line, several of them at the same stack pointer, and in turn.
// Frames of a size that varies leave the return addresses of earlier calls lying in place.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// RUN: %build_c -O1 -fno-omit-frame-pointer %s -o %t && %profile %t && %expect %t.prof
#include "check.h"

#include <alloca.h>

#define KEEP(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")
#define CALLED __attribute__((noinline, disable_tail_calls)) static

static char *target;

CALLED void allocate(void) {
  free(touch(malloc(8), 1));
}

// Calls `allocate` with the same stack pointer, however deep its caller is.
CALLED void level(void) {
  char *here = __builtin_frame_address(0);
  KEEP(alloca(here - target));
  allocate();
}

CALLED void small_then_large(int depth) {
  if (depth) {
    small_then_large(depth - 1); // EXPECT: contexts=2 allocs=3000
    return;
  }
  level(); // EXPECT: contexts=3 allocs=4000
}

CALLED void twin_a(void) {
  allocate(); // EXPECT: contexts=1 allocs=1000 host.accesses=1000
}

CALLED void twin_b(void) {
  allocate(); // EXPECT: contexts=1 allocs=500 host.accesses=500
  KEEP(&target);
}

int main(void) {
  target = (char *)__builtin_frame_address(0) - 8192;
  for (int i = 0; i < 1000; i++) {
    twin_a();
    if (i % 2)
      twin_b();
    small_then_large(0); // EXPECT: contexts=1 allocs=1000
#pragma clang loop unroll(disable)
    for (int j = 0; j < 3; j++)
      small_then_large(j ? 5 : 2); // EXPECT: contexts=2 allocs=3000
  }
}
