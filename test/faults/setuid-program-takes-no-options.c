// A program that runs with more rights than its caller ignores the environment. Only root can set
// that up, by starting it with another effective group; for anyone else the options must hold.
// RUN: %build_c -O1 %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: env GPU_MEMPROF_OPTIONS=output=first %t
// RUN: if [ $(id -u) = 0 ]; then not ls chosen; %expect gpu-memprof.*.prof; else %expect first; fi
#include "check.h"
#include <sys/auxv.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc == 1 && getuid() == 0) {
    setenv("GPU_MEMPROF_OPTIONS", "output=chosen", 1);
    REQUIRE(setegid(1) == 0);
    execl(argv[0], argv[0], "again", NULL);
  }
  REQUIRE(getuid() != 0 || getauxval(AT_SECURE));
  free(malloc(1)); // EXPECT: allocs=1
}
