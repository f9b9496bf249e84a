// The second build has every line moved. Its table goes from 1,000 to 3,000 bytes, the 500-byte
// block beside it stays, old_step's 300 bytes go and new_step's 200 come: the peak is 1,800, then 3,700.
// RUN: %clang_memprof %s -o %t && %profile %t && gpu-memprof merge -o %t.before %t.prof
// RUN: %clang_memprof -DSECOND %s -o %t && %profile %t
// RUN: gpu-memprof diff %t.before %t.prof | FileCheck %s
// RUN: gpu-memprof diff %t.before %t.before | grep 'No call stack changed'

// CHECK:      host peak 1.76 KiB 3.61 KiB +1.86 KiB +105.6%
// CHECK-NEXT: allocations 3 3 same
// CHECK:      Changes in the most bytes
// CHECK-NEXT: A B change
// CHECK-NEXT: 1000 B 2.93 KiB +1.95 KiB +200.0% host main {{.*}}.c:509
// CHECK-NEXT: 300 B 0 B -300 B -100.0% gone host old_step
// CHECK-NEXT: 0 B 200 B +200 B new host new_step
// CHECK-EMPTY:
#include <stdlib.h>

#ifdef SECOND
#define STEP new_step
enum { TABLE_BYTES = 3000, STEP_BYTES = 200 };
#line 500
#else
#define STEP old_step
enum { TABLE_BYTES = 1000, STEP_BYTES = 300 };
#endif

static void STEP(void) {
  free(malloc(STEP_BYTES));
}
int main(void) {
  void *table = malloc(TABLE_BYTES);
  void *same = malloc(500);
  STEP();
  free(table);
  free(same);
}
