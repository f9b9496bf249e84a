// Sub-blocks of a heap block, of a mapping and of a static array get 5, 7 and 9 accesses. The arena
// gets theirs, 2 of its own, and 4,096 / 8 from a memset, of which 128 / 8 fall on its sub-block.
// Blocks 16 bytes apart share a counter, so only a detail build has their counts.
// RUN: for level in 0 2; do %build_c -O$level %s -o %t && %profile %t && %expect %t.prof \
// RUN:   && %expect %t.prof --prefix PLAIN || exit 1; done
// RUN: %build_c -O2 -fgpu-memprof-detail %s -o %t && %profile %t && %expect %t.prof
// RUN: %expect %t.prof --prefix DETAIL
#include "check.h"
#include <gpu_memprof.h>
#include <string.h>
#include <sys/mman.h>

static _Alignas(64) char reserve[1024];

int main(void) {
  char *arena = aligned_alloc(64, 4096); // EXPECT: host.accesses=519 frees=1
  touch(arena, 2);
  gpu_memprof_pool_alloc("heap", arena + 64, 128); // EXPECT: space=pool host.accesses=21 frees=1
  touch(arena + 191, 5);
  memset(arena, 0, 4096);
  free(arena);

  char *mapped = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  touch(mapped, 100);
  gpu_memprof_pool_alloc("mapped", mapped, 4096); // EXPECT: host.accesses=7 frees=1
  touch(mapped + 4095, 7), touch(mapped + 4096, 100);
  gpu_memprof_pool_free("mapped", mapped);

  gpu_memprof_pool_alloc("static", reserve, 64); // EXPECT: host.accesses=9 live_bytes=64
  touch(reserve, 9);

  // PLAIN-NEXT: host.accesses=absent
  // DETAIL-NEXT: host.accesses=3 host.writes=3
  gpu_memprof_pool_alloc("static", reserve + 128, 16);
  gpu_memprof_pool_alloc("static", reserve + 144, 16); // DETAIL: host.accesses=4
  touch(reserve + 128, 3), touch(reserve + 144, 4);
}
