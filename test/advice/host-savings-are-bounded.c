// `table` is the whole peak of 1 MiB, so freeing it sooner cannot lower that. With an argument there is
// also `sparse`, which is seldom accessed because most of it is unused: that is one finding.
// RUN: %clang_memprof %s %fake_clock -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: findings=1 findings.0.minor=true findings.0.peak_saving_at_most=absent
// RUN: %profile %t sparse && %expect %t.prof --prefix SPARSE
#include "../Inputs/check.h"
#include "../Inputs/fake_clock.h"

#include <sanitizer/memprof_interface.h>
#include <string.h>

enum { BYTES = 1 << 20 };

int main(int argc, char **argv) {
  (void)argv;
  char *table = memset(malloc(BYTES), 1, BYTES);  // EXPECT: finding=late-free
  char *sparse = argc > 1 ? malloc(BYTES) : NULL; // SPARSE: finding=overallocated finding!=cold
  __memprof_profile_dump();
  for (int step = 0; step < 12; step++) {
    advance_clock(100);
    if (sparse)
      touch(sparse, 1);
  }
  __memprof_profile_dump();
  free(sparse);
  free(table);
}
