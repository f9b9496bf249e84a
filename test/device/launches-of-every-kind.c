// Each kind of launch is a dispatch with its shape and its counts: 2 groups of 64 write 100 ints.
// RUN: %hip_c %s -o %t && %count %t $(%S/Inputs/kernels.sh module)/kernels.co && %expect %t.prof
#include "hip_test.h"

// EXPECT-PROFILE: dispatches=5 dispatches.0.kernel=fill dispatches.0.grid.0=128
// EXPECT-PROFILE: dispatches.0.workgroup.0=64 dispatches.1.grid.1=3 dispatches.3.kernel=fill

int main(int count, char **words) {
  REQUIRE(count == 2);
  // The second launch has three rows of groups, which all write the same ints.
  // EXPECT-NEXT: space=device dispatch.0.writes=100 dispatch.1.writes=300 dispatch.2.writes=100
  // EXPECT-NEXT: space=device dispatch.3.writes=100 dispatch.4.writes=100 device.writes=700
  void *buffer = device_bytes(400), *none = NULL;
  int n = 100;
  void *arguments[] = {&buffer, &none, &n};
  dim3 grid = {2, 1, 1}, rows = {2, 3, 1}, group = {64, 1, 1};
  const void *fill = kernel_handle(FILL);
  OK(hipLaunchKernel(fill, grid, group, arguments, 0, NULL));
  OK(hipExtLaunchKernel(fill, rows, group, arguments, 0, NULL, NULL, NULL, 0));
  OK(hipLaunchCooperativeKernel(fill, grid, group, arguments, 0, NULL));

  // A launch that fails is no dispatch, and its error is still there to be read.
  hipError_t error = hipLaunchKernel(fill, grid, (dim3){5000, 1, 1}, arguments, 0, NULL);
  REQUIRE(error != hipSuccess && hipGetLastError() == error);

#ifdef __HIP_PLATFORM_NVIDIA__
  __typeof(cudaLaunchKernel) cudaLaunchKernel_ptsz, cudaLaunchCooperativeKernel_ptsz;
  OK(cudaLaunchKernel_ptsz(fill, grid, group, arguments, 0, NULL));
  OK(cudaLaunchCooperativeKernel_ptsz(fill, grid, group, arguments, 0, NULL));
#else
  for (int round = 0; round < 2; round++) {
    hipModule_t module;
    hipFunction_t function;
    OK(hipModuleLoad(&module, words[1]));
    OK(hipModuleGetFunction(&function, module, "fill"));
    OK(hipModuleLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, NULL, arguments, NULL));
    OK(hipModuleUnload(module));
  }
#endif
  OK(hipGetLastError());
}
