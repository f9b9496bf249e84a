// The program never leaves its loop, and makes no call. Its profile can be read meanwhile, soon shows
// the loop's accesses, and still has them after SIGKILL.
// RUN: %build_c -O2 %s -o %t && rm -f %t.prof
// RUN: %profile %t & trap "kill -9 $!" EXIT
// RUN: until %expect %t.prof; do kill -0 $! || exit 1; sleep 0.2; done
// RUN: kill -9 $! && trap - EXIT && wait && %expect %t.prof
// EXPECT-PROFILE: complete=false leaks=absent
#include "check.h"

int main(void) {
  // EXPECT-NEXT: live_bytes=256 host.accesses>1000000
  volatile unsigned *table = calloc(64, sizeof *table);
  for (unsigned i = 0;; i++)
    table[i * i % 64] = i;
}
