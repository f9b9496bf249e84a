// A program that the profiled one starts has the same options, and writes beside its parent. So does
// each rank of a job.
// RUN: %build_c -O1 %s -o %t && rm -f %t.prof* && %profile %t
// RUN: %expect %t.prof && %expect %t.prof.[0-9]* --prefix CHILD
// RUN: env SLURM_PROCID=3 %profile %t child && %expect %t.prof.rank3.* --prefix CHILD
#include "check.h"
#include <spawn.h>
#include <sys/wait.h>

extern char **environ;

int main(int argc, char **argv) {
  // CHILD-NEXT: allocs=1 max_size=2
  free(malloc(argc)); // EXPECT: allocs=1 max_size=1
  pid_t child;
  if (argc == 1)
    REQUIRE(posix_spawn(&child, argv[0], NULL, NULL, (char *[]){argv[0], "child", NULL}, environ) ==
                0 &&
            wait(NULL) == child);
}
