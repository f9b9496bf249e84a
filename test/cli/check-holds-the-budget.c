// Each of 10 iterations loses 100 bytes, beside a table of 4,096: the peak is 5,096 bytes.
// RUN: %clang_memprof %s -o %t && %profile %t
// RUN: gpu-memprof check -l peak=5096 -l leaks=1000 -l growth=100 -l allocs=11 -l errors=0 %t.prof
// RUN: for limit in peak=5095 peak.host=4K leaks=999 leaked-blocks=9 growth=99 allocs=10 \
// RUN:   findings.leak=0; do gpu-memprof check -l $limit %t.prof && exit 1; test $? = 1 || exit 1; done
// RUN: not gpu-memprof check %t.prof | FileCheck %s
// RUN: echo leak:lose >%t.supp && gpu-memprof check --suppressions %t.supp %t.prof

// A wrapper that ends in exec has no leak scan, and needs none.
// RUN: rm -f %t.exec* && gpu-memprof run -o %t.exec env %t && gpu-memprof check -l leaks=1000 %t.exec*

// What was not measured does not pass.
// RUN: not gpu-memprof check -l findings.invalid-read=0 %t.prof | grep 'needs a build with .*detail'
// RUN: head -c -1 %t.prof >%t.cut && not gpu-memprof check -l peak=1G %t.cut
// RUN: gpu-memprof check --allow-incomplete -l peak=1G %t.cut
// RUN: not gpu-memprof check --allow-incomplete -l leaks=1G %t.cut | grep 'leaks was not measured'
#include <gpu_memprof.h>
#include <stdlib.h>

static void *volatile sink;

// CHECK:      FAIL leaked-blocks is 10; the limit is 0
// CHECK-NEXT: most of all at lose check-holds-the-budget.c:[[#@LINE+3]]
// CHECK-NEXT: ok errors is 0
static void lose(void) {
  sink = malloc(100);
  sink = NULL;
}

int main(void) {
  void *table = malloc(4096);
  for (int i = 0; i < 10; i++) {
    lose();
    gpu_memprof_mark("step");
  }
  free(table);
}
