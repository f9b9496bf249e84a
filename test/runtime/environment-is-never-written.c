// The program's LD_PRELOAD is a string literal, which cannot be written. The symboliser still starts
// without it: a preloaded runtime would give it a profile of its own.
// RUN: rm -rf %t.dir && mkdir %t.dir && cd %t.dir
// RUN: %build_c -O1 -DRUNTIME='"%lib_dir/libgpu-memprof.so"' %s -o %t
// RUN: env GPU_MEMPROF_OPTIONS=print_text=1 %t 2>&1 | FileCheck %s
// RUN: ls | count 1
#include "check.h"

#ifndef RUNTIME
#define RUNTIME "" // For clang-tidy.
#endif

int main(void) {
  REQUIRE(putenv((char *)"LD_PRELOAD=" RUNTIME) == 0);
  // CHECK: #1 {{.*}} in main {{.*}}environment-is-never-written.c:[[#@LINE+1]]
  free(malloc(1));
}
