// Two lists of three nodes of 16 bytes come from one line. The head of 100 bytes that holds one is
// suppressed, which takes 48 bytes along; the head of 200 and its 48 stay. It is the same if the
// profile was merged first.
// RUN: %build_c %s -o %t && %profile %t && echo leak:known_head >%t.supp
// RUN: %expect %t.prof -- --suppressions %t.supp
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged -- --suppressions %t.supp
// EXPECT-PROFILE: leaks.suppressed.bytes=148 leaks.definitely.bytes=200 leaks.indirectly.bytes=48
#include <stdlib.h>

static void **volatile heads[2];

static void **known_head(void) {
  return calloc(1, 100);
}

int main(void) {
  heads[0] = known_head();
  heads[1] = calloc(1, 200);
  for (int i = 0; i < 6; i++) {
    void **node = calloc(1, 16); // EXPECT: leaks.suppressed.blocks=3 leaks.indirectly.blocks=3
    *node = *heads[i % 2];
    *heads[i % 2] = node;
  }
  heads[0] = heads[1] = NULL;
}
