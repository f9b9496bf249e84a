// On a mock card the n-th kernel takes n ms. Timing adds two events to each of 3 + 60 + 1 launches and
// one to the launch that fails, 129 in all, and reuses them: the mock has only 64.
// RUN: %toy_runtime -o %t.so && %clang_memprof -I%S/Inputs %s %t.so -o %t
// RUN: %profile %t 0 && %expect %t.prof --prefix OFF
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:time_kernels=1 %t 129 && %expect %t.prof
#include "library.h"
#include "toy_runtime.h"

// OFF-PROFILE: dispatches=64 dispatches.0.duration_ns=absent
// OFF-PROFILE: dispatches.0.scratch_bytes=16 dispatches.0.registers=60
// EXPECT-PROFILE: dispatches.0.duration_ns=1000000 dispatches.2.duration_ns=3000000
// EXPECT-PROFILE: dispatches.62.duration_ns=63000000 dispatches.63.duration_ns=absent
// The last that finishes starts after 1 + ... + 62 = 1,953 ms of the others.
// EXPECT-PROFILE: dispatches.62.start_ns>=1953000000

int main(int count, char **words) {
  REQUIRE(count == 2);
  OK(launch_toy(NULL) || launch_toy(LEGACY_STREAM));
  toy.next_error = 9;
  REQUIRE(launch_toy(NULL) == 9 && hipGetLastError() == 9);
  OK(launch_toy(NULL));
  for (int round = 0; round < 6; round++) {
    for (int i = 0; i < 10; i++)
      OK(launch_toy(NULL));
    OK(hipGetLastError() || hipDeviceSynchronize());
  }
  OK(launch_toy(NULL));
  REQUIRE(toy.events_recorded == strtol(words[1], NULL, 10));
}
