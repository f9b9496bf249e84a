// If the driver refuses a clone, the program's own kernel runs with no error, and the launch is not
// measured. So it is for a cooperative launch. The last launch writes 16 ints, and is measured.
// RUN: llvm-objcopy --redefine-sym __hipRegisterFunction=__cudaRegisterFunction \
// RUN:   --redefine-sym __hipRegisterVar=__cudaRegisterVar $(%S/Inputs/kernels.sh object)/kernels.o %t.o
// RUN: %clang -w -shared -fPIC %S/Inputs/slow_cuda.c -o %t.so
// RUN: %clang_memprof -fgpu-memprof-device=cpu -I%S/Inputs %s %t.o %t.so -o %t
// RUN: env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=2 %t && %expect %t.prof
// EXPECT-PROFILE: dispatches=3 dispatches.0.measured=false dispatches.1.measured=false
// EXPECT-PROFILE: dispatches.2.measured=true
#include "library.h"
#include "slow_cuda.h"

static void run(typeof(cudaLaunchKernel) *call, enum kernel kernel, void *a, int n) {
  void *arguments[] = {&a, &a, &n};
  OK(call(kernel_handle(kernel), (dim3){1, 1, 1}, (dim3){GROUP_ITEMS, 1, 1}, arguments, 0, NULL));
}

int main(void) {
  int *values, last = 0;
  OK(cudaMalloc((void **)&values, 256)); // EXPECT: space=device device=absent dispatch.2.writes=16
  refuses_clones = 1;
  run(cudaLaunchKernel, FILL, values, 16);
  run(cudaLaunchCooperativeKernel, BUMP, values, 16);
  refuses_clones = 0;
  run(cudaLaunchKernel, BUMP, values, 16);
  OK(cudaMemcpyAsync(&last, values + 15, sizeof last, 2, NULL));
  OK(cudaStreamSynchronize(NULL));
  REQUIRE(last == 17);
}
