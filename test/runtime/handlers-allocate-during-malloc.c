// A timer's handler allocates, resizes and frees 2,000 times while the program does nothing else, so
// many of them land inside the allocator. Each has 2 accesses before the realloc and 1 after.
// RUN: %build_c -O1 %s -o %t && %profile %t && %expect %t.prof
// NOLINTBEGIN(bugprone-signal-handler)
#include "check.h"
#include <gpu_memprof.h>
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
  for (int i = 0; handled < 2000; i++) {
    free(malloc(24));
    if (i % 16 == 0) // So that some land in the writing of a record.
      gpu_memprof_mark("");
  }
}
// NOLINTEND(bugprone-signal-handler)
