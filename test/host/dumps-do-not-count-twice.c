// A live block has 3 accesses at the first dump and 3 + 1 + 3 + 2 at the second; it is one block in both.
// With dump_at_exit=0 nothing is written but what the program asks for.
// RUN: %build_c -O1 %s -o %t && rm -f %t.log.* %t.never.*
// RUN: %env_memprof_opts=log_path=%t.log %t && FileCheck %s < $(ls %t.log.* | grep -v prof$)
// RUN: %expect %t.log.*.prof
// RUN: %env_memprof_opts=log_path=%t.never %t no-dump && not ls %t.never.*
// CHECK: MIB:{{[0-9]+}}/1/50.00/50/50/3.00/3/3/
// CHECK: MIB:{{[0-9]+}}/1/50.00/50/50/9.00/9/9/
// CHECK: Stats: 0M malloced (0M for overhead) by 1 calls
// CHECK-NOT: MIB:
#include "check.h"
#include <sanitizer/memprof_interface.h>

const char *__memprof_default_options(void) {
  return "print_text=1:print_terse=1:dump_at_exit=0";
}

int main(int argc, char **argv) {
  (void)argv;
  if (argc > 1)
    return 0;
  char *block = touch(malloc(50), 3); // EXPECT: allocs=1 host.accesses=9
  REQUIRE(__memprof_profile_dump() == 0);
  __memprof_record_access(block);
  __memprof_record_access_range(block, 17);
  __sanitizer_unaligned_store32(block + 1, 7);
  REQUIRE(__sanitizer_unaligned_load16(block + 1) == 7);
  __memprof_profile_dump();
  __memprof_print_accumulated_stats();
  free(block);
}
