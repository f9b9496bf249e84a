// With dump_at_exit=0, 2,000 marks with labels of 16 KiB make 31 MiB of records, but the process
// grows by less than 12 MiB. No file can be seen until the dump, which then has all of them.
// RUN: rm -rf %t.dir && mkdir %t.dir && %build_c -O1 %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.dir/p:dump_at_exit=0 %t && ls -A %t.dir | count 0
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.dir/p:dump_at_exit=0 %t dump && %expect %t.dir/p
// RUN: rm -r %t.dir
// EXPECT-PROFILE: complete=true marks=2000
#include "check.h"
#include <gpu_memprof.h>
#include <sanitizer/memprof_interface.h>
#include <string.h>

static long resident_kib(void) {
  char text[4096] = "";
  FILE *file = fopen("/proc/self/status", "r");
  REQUIRE(file && fread(text, 1, sizeof text - 1, file) && strstr(text, "VmRSS:"));
  fclose(file);
  return strtol(strstr(text, "VmRSS:") + strlen("VmRSS:"), NULL, 10);
}

int main(int argc, char **argv) {
  static char label[16 << 10];
  memset(label, 'x', sizeof label - 1);
  free(touch(malloc(8), 2)); // EXPECT: allocs=1 host.accesses=2
  long before_kib = resident_kib();
  for (int i = 0; i < 2000; i++)
    gpu_memprof_mark(label);
  REQUIRE(resident_kib() - before_kib < 12 << 10);
  if (argc > 1)
    __memprof_profile_dump();
}
