// Pages are 4,096 bytes. At the peak 16 + 64 are mapped: the file's page and libc's own do not count.
// RUN: %build_c %s -o %t && %profile %t && %expect %t.prof
// RUN: gpu-memprof merge -o %t.merged %t.prof && %expect %t.merged
// RUN: gpu-memprof report %t.prof | FileCheck %s
// RUN: not gpu-memprof check -l peak=300KiB %t.prof | grep 'most of all at main '
// EXPECT-PROFILE: peaks.mapped.bytes=327680 peaks.host=absent leaks.definitely.bytes=0
// CHECK: mapped 320 KiB
// CHECK: Peak RSS {{.*}}; at least {{.*}} is in no space
#define _GNU_SOURCE
#include "check.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

int main(int argc, char **argv) {
  (void)argc;
  // A hole splits it, and it is one block until both halves are gone. A bad call changes nothing.
  char *split =
      mmap(0, 8 * PAGE - 1, RW, ANONYMOUS, -1, 0); // EXPECT: space=mapped allocs=1 frees=1
  REQUIRE(munmap(split + 1, PAGE) != 0 && munmap(split + PAGE, PAGE) == 0);
  REQUIRE(munmap(split, 8 * PAGE) == 0);

  // Two pages at its end go, and a file takes the place of another: 13 stay.
  // EXPECT-NEXT: space=mapped live_blocks=1 live_bytes=53248 max_size=65536 leaks=absent host=absent
  char *kept = mmap(0, 16 * PAGE, RW, ANONYMOUS, -1, 0);

  // EXPECT-NEXT: bytes_allocated=16384 frees=1 bytes_at_peak=0
  char *grown = mmap(0, 4 * PAGE, RW, ANONYMOUS, -1, 0);
  grown[0] = 7;
  REQUIRE(mremap(grown, 4 * PAGE, 0, MREMAP_MAYMOVE) == MAP_FAILED);
  // EXPECT-NEXT: bytes_allocated=262144 bytes_at_peak=262144 finding!=leak finding!=unused
  grown = mremap(grown, 4 * PAGE, 64 * PAGE, MREMAP_MAYMOVE);
  REQUIRE(grown[0] == 7 && munmap(kept + 14 * PAGE, 2 * PAGE) == 0);
  int file = open(argv[0], O_RDONLY);
  REQUIRE(mmap(kept, PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED, file, 0) ==
          kept); // EXPECT: contexts=0
}
