// A program that refers to a call that the CPU device lacks links and runs. If it makes the call,
// that fails, and is named once.
// RUN: %hip_cpu -fgpu-memprof %s -o %t && %profile %t 2>&1 | count 0
// RUN: %profile %t call 2>%t.log && FileCheck %s <%t.log && count 2 <%t.log
// CHECK: gpu-memprof CPU device: this device lacks hipProfilerStart; avoid that call, or build for a GPU
// CHECK: gpu-memprof CPU device: this device lacks hipIpcGetMemHandle;
#include "expect.h"

int main(int argc, char **) {
  int *values = zeros<int>(1);
  if (argc > 1) {
    FAILS(hipProfilerStart(), hipErrorNotSupported);
    FAILS(hipProfilerStart(), hipErrorNotSupported);
    // The profiler stands in front of this one.
    hipIpcMemHandle_t handle;
    FAILS(hipIpcGetMemHandle(&handle, values), hipErrorNotSupported);
  }
  OK(hipFree(values));
}
