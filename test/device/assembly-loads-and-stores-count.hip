// A load or a store that is one instruction of inline assembly runs, and counts as any other.
// 64 work-items each load 16 bytes, 1,024 in all, and store the last 4 of them, 256 in all.
// UNSUPPORTED: as-cuda
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

using four = int __attribute__((ext_vector_type(4)));

__global__ void last_of_four(const four *from, int *to) {
  four loaded;
  asm volatile("flat_load_dwordx4 %0, %1 glc\ns_waitcnt vmcnt(0)"
               : "=v"(loaded)
               : "v"(from + threadIdx.x));
  asm volatile("flat_store_dword %0, %1" : : "v"(to + threadIdx.x), "v"(loaded.w));
}

int main() {
  four *from;
  int *to, numbers[256];
  for (int i = 0; i < 256; ++i)
    numbers[i] = i;
  OK(hipMalloc(&from, 1024)); // EXPECT: device.reads=64 device.bytes_read=1024 device.writes=0
  OK(hipMalloc(&to, 256));    // EXPECT: device.reads=0 device.writes=64 device.bytes_written=256
  OK(hipMemcpy(from, numbers, 1024, hipMemcpyHostToDevice));
  last_of_four<<<1, 64>>>(from, to);
  OK(hipMemcpy(numbers, to, 256, hipMemcpyDeviceToHost));
  for (int i = 0; i < 64; ++i)
    REQUIRE(numbers[i] == 4 * i + 3);
  OK(hipFree(from));
  OK(hipFree(to));
}
