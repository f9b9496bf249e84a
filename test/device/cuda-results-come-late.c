// The CUDA adapter, against a runtime that does nothing until the host waits. Real instrumented
// kernels run, registered under CUDA's names.
//
// RUN: llvm-objcopy --redefine-sym __hipRegisterFunction=__cudaRegisterFunction \
// RUN:   --redefine-sym __hipRegisterVar=__cudaRegisterVar $(%S/Inputs/kernels.sh object)/kernels.o %t.o
// RUN: %clang -w -shared -fPIC %S/Inputs/slow_cuda.c -o %t.so
// RUN: %clang_memprof -fgpu-memprof-device=cpu -I%S/Inputs %s %t.o %t.so -o %t
// RUN: %profile %t 1 && %expect %t.prof
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %t 2 && %expect %t.prof
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=3 %t 3 && %expect %t.prof
// EXPECT-PROFILE: dispatches=20100 dispatches.0.kernel=fill dispatches.0.wave_size=32
#include "library.h"
#include "slow_cuda.h"

#include <stdbool.h>

static void enqueue(cudaStream_t stream, enum kernel kernel, void *a, void *b, int n) {
  void *arguments[] = {&a, &b, &n};
  OK(cudaLaunchKernel(kernel_handle(kernel), (dim3){1, 1, 1}, (dim3){GROUP_ITEMS, 1, 1}, arguments,
                      0, stream));
}

int main(int count, char **words) {
  bool by_formula = words[count - 1][0] == '1';
  cudaStream_t streams[2];
  OK(cudaStreamCreate(&streams[0]));
  OK(cudaStreamCreate(&streams[1]));

  // Launch i writes i % 64 + 1 ints, on alternate streams. Each buffer is freed before its launch
  // has run. 1 + ... + 64 = 2,080 and 1 + ... + 34 = 595.
  for (int i = 0; i < 98; i++) {
    void *brief;
    // EXPECT-NEXT: space=device dispatch.0.writes=1 dispatch.1.writes=2 dispatch.97.writes=34
    OK(cudaMalloc(&brief, 256)); // EXPECT: space=device frees=98 device.writes=2675
    enqueue(streams[i % 2], FILL, brief, NULL, i % 64 + 1);
    OK(cudaFree(brief));
  }

  // The launch between the first two sets reads the buffer, though that is known only later. The
  // other launch does not, so only the second set of 4,096 bytes is wasted.
  void *reset, *other;
  OK(cudaMalloc(&reset, 4096)); // EXPECT: space=device copied_in=12288 finding=dead-copy
  OK(cudaMalloc(&other, 256));  // EXPECT: space=device device.writes=20128
  OK(cudaMemsetAsync(reset, 0, 4096, streams[0]));
  enqueue(streams[0], COPY, reset, other, 64);
  OK(cudaMemsetAsync(reset, 0, 4096, streams[0]));
  enqueue(streams[0], FILL, other, NULL, 64);
  OK(cudaMemsetAsync(reset, 0, 4096, streams[0]));
  // EXPECT-PROFILE: findings.1.traffic_saving=4096
  REQUIRE(host_waits == 0);

  // In the first tier the streams have just the program's 100 launches and 3 sets, and its own
  // kernel runs. The others add three copies to each launch.
  REQUIRE(by_formula == (last_kernel == kernel_handle(FILL)));
  REQUIRE(by_formula ? queued_work == 103 : queued_work >= 403);

  OK(cudaStreamSynchronize(streams[1]));
  host_waits = 0;

  // The profiler waits only when many results are on their way.
  for (int i = 0; i < 20000; i++)
    enqueue(streams[0], FILL, other, NULL, 1);
  REQUIRE(by_formula ? host_waits == 0 : host_waits > 0 && host_waits < 100);
  OK(cudaStreamSynchronize(streams[0]));
  OK(cudaFree(reset) | cudaFree(other));
}
