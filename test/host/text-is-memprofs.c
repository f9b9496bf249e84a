// LLVM's MemProf is the reference for both text forms. Three blocks of 64, 64 and 192 bytes get 1, 2
// and 4 accesses: the averages 106.66 and 2.33 are cut off, not rounded. Ids, addresses, times and
// CPUs are masked, and so is where the allocator itself lives.
// RUN: %clang -fmemory-profile -g -I%inputs %s -o %t.memprof
// RUN: %build_c %s -o %t.ours
// DEFINE: %{mask} = sed -E 's/(id |id = |MIB:)[0-9]+/\1ID/; s/0x[0-9a-f]+/0x/g; \
// DEFINE:   s/(in malloc) .*/\1/; s/(lifetime .*:).*/\1/; s/(migrated|overlaps|cpu): [0-9]+/\1/g; \
// DEFINE:   /^MIB/s|(/[0-9.]+){7}$||; /#[2-9]/d'
// RUN: for terse in 0 1; do for tool in memprof ours; do \
// RUN:   %env_memprof_opts=print_text=1:print_terse=$terse:log_path=stdout %t.$tool | %{mask} > %t.$tool.$terse; \
// RUN: done; diff %t.memprof.$terse %t.ours.$terse || exit 1; done
// RUN: cat %t.ours.0 %t.ours.1 | FileCheck %s
// CHECK: alloc_count 3, size (ave/min/max) 106.66 / 64 / 192
// CHECK: /3/106.66/64/192/2.33/1/4
#include "check.h"

int main(void) {
  static const int sizes[] = {64, 64, 192};
  static void *blocks[3];
  for (int i = 0; i < 3; i++)
    blocks[i] = touch(malloc(sizes[i]), 1 << i);
  for (int i = 0; i < 3; i++)
    free(blocks[i]);
}
