// The second free is shown with its own line and with that of the allocation.
// RUN: %clang_memprof %s -o %t && (%profile %t || true)
// RUN: gpu-memprof leaks %t.prof | FileCheck %s
// RUN: not gpu-memprof check --allow-incomplete -l errors=0 %t.prof
#include <stdlib.h>

int main(void) {
  void *volatile block = malloc(8);
  free(block);
  free(block); // NOLINT(clang-analyzer-unix.Malloc)
  // CHECK: Double free, 1 time, at
  // CHECK: main {{.*}}.c:[[#@LINE-2]]
  // CHECK: of a block from
  // CHECK: main {{.*}}.c:[[#@LINE-6]]
}
