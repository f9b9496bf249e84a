// The writer thread often holds the heap's lock while it reads 400,000 live blocks. A child that is
// made then must still allocate and free, though no fork handler runs in it. Such a child writes no
// profile, and the parent's holds none of its blocks.
// RUN: %build_c -O1 %s -o %t && rm -f %t.prof*
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:checkpoint_ms=1:detect_leaks=0 %t 2000
// RUN: %expect %t.prof && not ls %t.prof.*
#define _GNU_SOURCE
#include "check.h"
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCKS = 400000, HANG_SECONDS = 60 };
static void *blocks[BLOCKS];

static void run_child(int round) {
  alarm(HANG_SECONDS);
  if (round % 4 < 2)
    free(blocks[round % BLOCKS]);
  free(touch(malloc(16), 1)); // EXPECT: contexts=0
  _exit(42);
}

int main(int argc, char **argv) {
  for (int i = 0; i < BLOCKS; i++)
    blocks[i] = malloc(16); // EXPECT: allocs=400000 frees=0
  for (int round = 0; round < strtol(argv[argc - 1], NULL, 10); round++) {
    pid_t child = round % 2 ? _Fork() : (pid_t)syscall(SYS_fork);
    if (!child)
      run_child(round);
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == 42);
  }
}
