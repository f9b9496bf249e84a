// The CPU device lets another wave run after many turns of any loop, also in the search for a buffer.
// Here four waves share a line of counters and change buffers at all sorts of intervals. Each of 256
// work-items writes 200,000 times, and the buffers take turns, so each of the two gets half.
// RUN: %hip_lean -O2 %s -o %t && %profile %t && %expect %t.prof
// EXPECT-PROFILE: dispatches.0.tier=lookup
#include "Inputs/lean_hip.h"
#include "Inputs/library.h"

extern "C" __global__ void alternate(volatile int **buffers, int rounds) {
  for (int round = 0; round < rounds; round++) {
    int turns = round / 2 % 2 ? 100 + round / 4 : 400 - round / 4;
    volatile int *buffer = buffers[round % 2];
#pragma nounroll
    for (int turn = 0; turn < turns; turn++)
      buffer[threadIdx.x] = turn;
  }
}

int main() {
  int *buffers[2], **table, *other, rounds = 800;
  OK(hipMalloc(&buffers[0], 1024)); // EXPECT: dispatch.0.writes=25600000
  OK(hipMalloc(&buffers[1], 1024)); // EXPECT: dispatch.0.writes=25600000
  for (int i = 0; i < 4000; i++)    // They make the search longer.
    OK(hipMalloc(&other, 8));
  OK(hipMalloc(&table, sizeof buffers));
  OK(hipMemcpy(table, buffers, sizeof buffers, hipMemcpyHostToDevice));
  void *arguments[] = {&table, &rounds};
  OK(hipLaunchKernel((const void *)alternate, dim3(1), dim3(256), arguments, 0, nullptr));
  OK(hipDeviceSynchronize());
}
