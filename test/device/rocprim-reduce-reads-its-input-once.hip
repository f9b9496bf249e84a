// rocPRIM sums 100,000 ints: it reads each once, 400,000 bytes, and writes the 4 bytes of the sum.
// What its first pass writes to scratch memory, its second reads. None of that calls for advice.
// REQUIRES: full-suite
// RUN: %hip_memprof -O2 %s -o %t && %profile %t && %expect %t.prof
// RUN: %hip_memprof -O2 -fgpu-memprof-naive %s -o %t.naive
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.naive.prof %t.naive && %same_counts %t.prof %t.naive.prof
// RUN: gpu-memprof dispatches %t.prof | FileCheck %s
// EXPECT-PROFILE: findings=0
#include "Inputs/library.h"

#include <iostream> // rocPRIM needs it first.

#include <rocprim/device/device_reduce.hpp>

int main() {
  const size_t n = 100000;
  int *values, *sum, result;
  OK(hipMalloc(&values, n * 4)); // EXPECT: device.bytes_read=400000 device.bytes_written=0
  OK(hipMalloc(&sum, 4));        // EXPECT: device.bytes_read=0 device.bytes_written=4
  OK(hipMemsetD32(values, 3, n));

  void *scratch;
  size_t bytes;
  OK(rocprim::reduce(nullptr, bytes, values, sum, n));
  OK(hipMalloc(&scratch, bytes)); // EXPECT: dispatch.0.writes>0 dispatch.1.reads>0
  // Both kernels are named by this call.
  // CHECK: #0 rocprim::reduce at rocprim-reduce-reads-its-input-once.hip:[[#LINE:@LINE+2]]
  // CHECK: #1 rocprim::reduce at rocprim-reduce-reads-its-input-once.hip:[[#LINE]]
  OK(rocprim::reduce(scratch, bytes, values, sum, n));
  OK(hipMemcpy(&result, sum, 4, hipMemcpyDeviceToHost));
  REQUIRE(result == 3 * n);
  for (void *buffer : {scratch, (void *)values, (void *)sum})
    OK(hipFree(buffer));
}
