// A reset frees all three buffers. Only the one that nothing pointed to by then was lost.
// RUN: %hip_c %s -o %t && %with merged %t && %expect %t.prof
// RUN: not gpu-memprof check %t.prof | grep 'FAIL  leaked-blocks is 1;'
#include "hip_test.h"

static void *global;

NOINLINE static void lose(void) {
  launch(FILL, device_bytes(4096), NULL, 64); // EXPECT: space=device leaks.definitely.bytes=4096
}

int main(void) {
  global = device_bytes(1024);               // EXPECT: space=device frees=1 finding!=leak
  void *volatile local = device_bytes(2048); // EXPECT: space=device frees=1 finding!=leak
  lose();
  OK(hipDeviceReset());
  return !local;
}
