// A timer's handler allocates, resizes and frees 2,000 times while the program does nothing else, so
// many of them land inside the allocator. Each has 2 accesses before the realloc and 1 after.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t handled;

static void handle(int number) {
  if (handled == 2000)
    return;
  char *block = touch(malloc(24), 2); // EXPECT: allocs=2000 frees=2000 host.accesses=4000
  // EXPECT-NEXT: allocs=2000 frees=2000 host.accesses=2000
  char *grown = realloc(block, number + 99);
  free(touch(grown, 1));
  handled++;
}

int main(void) {
  signal(SIGALRM, handle);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  while (handled < 2000)
    free(malloc(24));
}
// NOLINTEND(bugprone-signal-handler)
