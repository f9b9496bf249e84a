// A block of 40 bytes has 5 words, which get 1, 2, 0, 0 and 3 accesses. One of 512 bytes has 64 words,
// two to each bin of its heat map: the 7 accesses to word 3 are shared as 4 and 3 between words 2 and 3.
// Blocks of differing sizes have no histogram.
// RUN: %clang_memprof -I%inputs -mllvm -memprof-histogram %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1:print_text=1:log_path=stdout %t | FileCheck %s
// CHECK-DAG: AccessCountHistogram[5]: 1 2 0 0 3 {{$}}
// CHECK-DAG: AccessCountHistogram[64]: 0 0 4 3 {{(0 ){60}$}}
// CHECK-DAG: AccessCountHistogram[0]: {{$}}
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1:log_path=stdout:output=%t.prof %t >%t.raw
// RUN: llvm-profdata show --memory %t.raw --profiled-binary %t | FileCheck %s --check-prefix=RAW
// RUN: gpu-memprof export --format memprof-raw -o %t.raw %t.prof
// RUN: llvm-profdata show --memory %t.raw --profiled-binary %t | FileCheck %s --check-prefix=RAW
// RAW-DAG: AccessHistogramValues: 1 2 0 0 3{{$}}
// RAW-DAG: AccessHistogramValues: 0 0 4 3{{( 0){60}$}}
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "check.h"

int main(void) {
  char *small = malloc(40), *large = malloc(512);
  touch(small, 1);
  touch(small + 9, 2);
  touch(small + 39, 3);
  touch(large + 24, 7);
  for (int bytes = 8; bytes <= 16; bytes += 8)
    free(touch(malloc(bytes), 1));
}
// NOLINTEND(clang-analyzer-unix.Malloc)
