// Each pass reads 1,000 longs, 8,000 bytes. The first run makes 2 passes, and the second 5.
// REQUIRES: full-suite
// RUN: %detail_c -O2 %s -o %t && %profile %t && cp %t.prof %t.before && %profile %t a b c
// RUN: gpu-memprof diff %t.before %t.prof | FileCheck %s --check-prefix DIFF
// RUN: gpu-memprof export -f callgrind -o %t.out %t.prof
// RUN: callgrind_annotate --auto=yes --show-percs=no %t.out | FileCheck %s --check-prefix CALLGRIND
// RUN: gpu-memprof export -f pprof -o %t.pb.gz %t.prof
// RUN: /usr/lib/go-*/pkg/tool/linux_amd64/pprof -top -unit B -lines -sample_index line_bytes %t.pb.gz \
// RUN:   | FileCheck %s --check-prefix PPROF
// RUN: %clang_memprof -O2 %s -o %t && %profile %t
// RUN: gpu-memprof lines %t.prof | grep 'No lines: .* -fgpu-memprof-detail'
// RUN: gpu-memprof fields %t.prof | grep 'No fields: .* -fgpu-memprof-detail'
// RUN: not gpu-memprof export -f callgrind %t.prof 2>&1 | grep -e -fgpu-memprof-detail
#include <stdlib.h>

// DIFF:      Changes in the bytes that a line reads and writes
// DIFF:      15.6 KiB 39.1 KiB +23.4 KiB +150.0% host main {{.*}}.c:[[#@LINE+10]]
// DIFF-NOT:  main
// CALLGRIND: 40,000 8 5,000 1 PROGRAM TOTALS
// CALLGRIND: 40,000 0 5,000 0 (void)values[i];
// PPROF:     40000B {{.*}} main {{.*}}.c:[[#@LINE+6]]
int main(int count, char **words) {
  volatile long *values = calloc(1000, sizeof *values);
  values[0] = words != NULL;
  for (int pass = 0; pass <= count; pass++)
    for (int i = 0; i < 1000; i++)
      (void)values[i];
  free((void *)values);
}
