// The profiler's own calls neither spoil a capture nor are refused by it. While one stream captures,
// a module's kernel is looked up and has its first launch in another, which is then destroyed. Its 50
// writes stay with that launch, and the graph's 10 with the graph.
// RUN: %hip_c %s -o %t
// RUN: for tier in 1 2 3; do \
// RUN:   env GPU_MEMPROF_OPTIONS=output=%t.prof:first_tier=$tier %S/Inputs/kernels.sh merged \
// RUN:     %t $(%S/Inputs/kernels.sh module)/kernels.co && %expect %t.prof || exit 1; \
// RUN: done
// EXPECT-PROFILE: dispatches=3
#include "graph_test.h"

int main(int count, char **words) {
  REQUIRE(count == 2);
  // EXPECT-NEXT: space=device dispatch.0.writes=50 dispatch.1.writes=10 dispatch.2.writes=7
  void *buffer = device_bytes(256);
  hipStream_t capturing, other;
#ifndef __HIP_PLATFORM_NVIDIA__
  hipModule_t module;
  OK(hipModuleLoad(&module, words[1]));
#endif
  OK(hipStreamCreate(&capturing) || hipStreamCreateWithFlags(&other, hipStreamNonBlocking));

  OK(hipStreamBeginCapture(capturing, hipStreamCaptureModeGlobal));
  launch_on(capturing, BUMP, buffer, NULL, 10);
#ifdef __HIP_PLATFORM_NVIDIA__
  launch_on(other, FILL, buffer, NULL, 50);
#else
  hipFunction_t fill;
  OK(hipModuleGetFunction(&fill, module, "fill"));
  void **arguments = CALL(FILL, buffer, NULL, 50)->kernelParams;
  OK(hipModuleLaunchKernel(fill, 1, 1, 1, GROUP_ITEMS, 1, 1, 0, other, arguments, NULL));
#endif
  hipGraph_t graph;
  OK(hipStreamEndCapture(capturing, &graph));
  OK(hipStreamDestroy(other) || hipDeviceSynchronize());

  OK(hipGraphLaunch(instantiate(graph), capturing));
  launch_on(capturing, BUMP, buffer, NULL, 7);
  REQUIRE(int_at(buffer, 5) == 5 + 2);
  OK(hipGetLastError());
}
