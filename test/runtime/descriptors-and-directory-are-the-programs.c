// The program closes every descriptor, leaves its directory, deletes the profile, and ends with no
// descriptor to spare. It never finds one taken or written to, and the profile is whole where it began.
// RUN: %build_c -O1 %s -o %t && rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: ulimit -n 64 && env GPU_MEMPROF_OPTIONS=output=out.prof:checkpoint_ms=1 %t && %expect out.prof
// EXPECT-PROFILE: complete=true
#include "check.h"
#include <fcntl.h>
#include <unistd.h>

int main(void) {
  free(touch(malloc(10), 1)); // EXPECT: allocs=1 host.accesses=1
  usleep(20000);
  unlink("out.prof");
  REQUIRE(chdir("/") == 0);
  for (int fd = 3; fd < 64; fd++)
    close(fd);
  for (int i = 0; i < 20000; i++) {
    REQUIRE(open("/dev/null", O_RDONLY) == 3);
    close(3);
  }
  while (open("/dev/null", O_RDONLY) >= 0) {
  }
  free(touch(malloc(20), 2)); // EXPECT: allocs=1 host.accesses=2
}
