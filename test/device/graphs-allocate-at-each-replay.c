// A captured allocation is a block for each launch, with the stack of the call that was captured.
// The scratch of 4,096 bytes is gone before the result of 1,024 is made, so the peak is 4,096 + 1,024:
// the result of the launch before is freed first, and `out` is the other 1,024.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof && %expect %t.prof.naive
#include "graph_test.h"

enum { FREE_ON_LAUNCH = 1 };

// EXPECT-PROFILE: peaks.device.bytes=5120 dispatches=9 leaks.definitely.bytes=0

int main(void) {
  void *out = device_bytes(1024); // EXPECT: space=device device.writes=192 device.reads=96
  void *scratch, *result;
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t instance;
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  // EXPECT-NEXT: space=device allocs=3 frees=3 device.writes=192 device.reads=192 finding!=double-free
  OK(hipMallocAsync(&scratch, 4096, stream));
  launch_on(stream, FILL, scratch, NULL, 64);
  launch_on(stream, COPY, scratch, out, 64);
  OK(hipFreeAsync(scratch, stream));
  // EXPECT-NEXT: space=device allocs=3 frees=3 device.writes=96
  OK(hipMallocAsync(&result, 1024, stream));
  launch_on(stream, COPY, out, result, 32);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiateWithFlags(&instance, graph, FREE_ON_LAUNCH));
  for (int i = 0; i < 3; i++)
    OK(hipGraphLaunch(instance, stream));
  REQUIRE(int_at(result, 31) == 31);
  OK(hipFree(result) || hipFree(out) || hipGraphExecDestroy(instance) || hipGraphDestroy(graph));
}
