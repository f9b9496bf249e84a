// A block of 40 bytes has 5 words, which get 1, 2, 0, 0 and 3 accesses. Of one with 512 words, each gets
// 8 and word 3 gets 300 more. Blocks of 8 and 16 bytes are written at their last byte. A run that
// asks for no dump folds the 4,096 offsets of the second, so its export has no histogram.
// RUN: %clang_memprof -I%inputs -mllvm -memprof-histogram %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1:print_text=1:log_path=stdout %t | FileCheck %s
// CHECK-DAG: AccessCountHistogram[5]: 1 2 0 0 3 {{$}}
// CHECK-DAG: AccessCountHistogram[512]: 8 8 8 308 {{((8 ){254}){2}$}}
// CHECK-DAG: AccessCountHistogram[2]: 1 1 {{$}}
// RUN: env GPU_MEMPROF_OPTIONS=as_memprof=1:log_path=stdout:output=%t.prof %t >%t.raw
// RUN: llvm-profdata show --memory %t.raw --profiled-binary %t | FileCheck %s --check-prefix=RAW
// RUN: gpu-memprof export --format memprof-raw -o %t.raw %t.prof
// RUN: llvm-profdata show --memory %t.raw --profiled-binary %t | FileCheck %s --check-prefix=RAW
// RAW-DAG: AccessHistogramValues: 1 2 0 0 3{{$}}
// RAW-DAG: AccessHistogramValues: 8 8 8 308{{(( 8){254}){2}$}}
// RUN: %profile %t && gpu-memprof export --format memprof-raw -o %t.raw %t.prof
// RUN: llvm-profdata show --memory %t.raw --profiled-binary %t | grep AccessHistogramSize | sort \
// RUN:   | FileCheck %s --check-prefix=FOLDED --implicit-check-not='Size: 512'
// FOLDED: AccessHistogramSize: 5
// NOLINTBEGIN(clang-analyzer-unix.Malloc)
#include "check.h"

int main(void) {
  char *small = malloc(40), *large = malloc(4096);
  touch(small, 1);
  touch(small + 9, 2);
  touch(small + 39, 3);
  for (int i = 0; i < 4096; i++)
    touch(large + i, 1);
  touch(large + 24, 300);
  for (int bytes = 8; bytes <= 16; bytes += 8) {
    char *block = malloc(bytes);
    touch(block + bytes - 1, 1);
  }
}
// NOLINTEND(clang-analyzer-unix.Malloc)
