// A kernel that was not instrumented may touch any buffer that is live at the time. One in a graph
// is measured: it writes 1,024 ints of one buffer, so the other is unused.
// RUN: %hip_c %s -o %t && %count %t graph && %expect %t.prof --prefix GRAPH
// RUN: %with plain %t && %expect %t.prof --prefix PLAIN
#include "hip_test.h"

// GRAPH-PROFILE: dispatches=2 dispatches.0.measured=true dispatches.1.measured=true
// PLAIN-PROFILE: dispatches=2 dispatches.0.measured=false dispatches.0.kernel=fill

static void launch_in_graph(void *buffer) {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t runnable;
  OK(hipStreamCreate(&stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  launch_on(stream, FILL, buffer, NULL, 1024);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&runnable, graph, NULL, NULL, 0));
  OK(hipGraphLaunch(runnable, stream));
}

int main(int count, char **words) {
  (void)words;
  // PLAIN-NEXT: space=device finding=unused
  OK(hipFree(device_bytes(4096))); // GRAPH: space=device finding=unused

  // PLAIN-NEXT: space=device device=absent finding!=unused copied_in=0
  void *idle = device_bytes(4096); // GRAPH: space=device finding=unused
  void *used = device_bytes(4096); // GRAPH: space=device device.writes=1024
  if (count > 1)
    launch_in_graph(used);
  else
    launch(FILL, used, NULL, 1024);
  OK(hipFree(idle));
  OK(hipFree(used));

  void *later = device_bytes(4096); // GRAPH: space=device device.writes=10
  launch(FILL, later, NULL, 10);
}
