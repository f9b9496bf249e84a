// Functions that have returned left 21 and 42 bytes behind, all over the stack that exit then uses.
// The 5 bytes that a running function holds are no leak.
// RUN: %clang_memprof -O0 -Wl,-z,now %s -o %t && %profile %t && %expect %t.prof
// RUN: %clang_memprof -O2 %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: leaks.definitely.bytes=63
#include "../Inputs/check.h"

#include <string.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc)
NOINLINE static void greet(void) {
  puts(memcpy(malloc(21), "good morning", 13));
}

NOINLINE static void spread(void) {
  void *volatile slots[400];
  slots[0] = malloc(42);
  for (int i = 1; i < 400; i++)
    slots[i] = slots[0];
}

int main(void) {
  void *volatile held = malloc(5); // EXPECT: leaks.reachable.blocks=1
  greet();
  spread();
  exit(!held);
}
// NOLINTEND(clang-analyzer-unix.Malloc)
