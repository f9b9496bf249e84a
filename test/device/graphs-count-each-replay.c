// A captured graph sets 256 bytes, adds 1 to 64 ints twice, and copies them by a kernel and by a call.
// It is destroyed before its instance runs 3 times. The oracle's build needs a clone in each node.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof && %expect %t.prof.naive
#include "graph_test.h"

// EXPECT-PROFILE: notes=0 dispatches=9 dispatches.0.kernel=bump dispatches.8.kernel=copy
// EXPECT-PROFILE: dispatches.8.measured=true dispatches.8.stream=1 dispatches.8.duration_ns>0
// EXPECT-PROFILE: dispatches.8.stack.0.function=hipGraphLaunch

int main(void) {
  // EXPECT-NEXT: space=device device.reads=576 device.writes=384 copied_in=768 dispatch.4.writes=64
  void *a = device_bytes(256);
  void *b = device_bytes(256);     // EXPECT: space=device device.writes=192 copied_out=768
  void *c = device_bytes(256);     // EXPECT: space=device device.writes=0 copied_in=768
  void *idle = device_bytes(4096); // EXPECT: space=device finding=unused
  hipStream_t stream;
  hipGraph_t graph;
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  OK(hipMemsetAsync(a, 0, 256, stream));
  launch_on(stream, BUMP, a, NULL, 64);
  launch_on(stream, BUMP, a, NULL, 64);
  launch_on(stream, COPY, a, b, 64);
  OK(hipMemcpyAsync(c, b, 256, hipMemcpyDeviceToDevice, stream));
  OK(hipStreamEndCapture(stream, &graph));
  hipGraphExec_t instance = instantiate(graph);
  OK(hipGraphDestroy(graph));
  for (int i = 0; i < 3; i++)
    OK(hipGraphLaunch(instance, stream));
  REQUIRE(int_at(c, 63) == 2);
  OK(hipGraphExecDestroy(instance) || hipFree(idle) || hipGetLastError());
}
