// An outer graph fills 64 ints, then holds a graph that holds one that adds 1 to 10 of them and copies
// 40 bytes. After 2 launches the child is replaced by one that adds to 20, for 1 more: 3 x 64 + 40 writes.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof && %expect %t.prof.naive
#include "graph_test.h"

// EXPECT-PROFILE: dispatches=6 dispatches.0.kernel=fill dispatches.1.kernel=bump
// EXPECT-PROFILE: dispatches.1.duration_ns>0 dispatches.5.duration_ns>0

static hipGraph_t nested(void *a, void *b, int n) {
  hipGraph_t inner = new_graph(), middle = new_graph();
  hipGraphNode_t node, bump = add_kernel(inner, NULL, CALL(BUMP, a, NULL, n));
  OK(hipGraphAddMemcpyNode1D(&node, inner, &bump, 1, b, a, 40, hipMemcpyDeviceToDevice));
  OK(hipGraphAddChildGraphNode(&node, middle, NULL, 0, inner) || hipGraphDestroy(inner));
  return middle;
}

int main(void) {
  void *a = device_bytes(256); // EXPECT: space=device device.reads=40 device.writes=232
  void *b = device_bytes(256); // EXPECT: space=device copied_in=120
  hipGraph_t outer = new_graph(), first = nested(a, b, 10), second = nested(a, b, 20);
  hipGraphNode_t child;
  OK(hipGraphAddChildGraphNode(&child, outer, NULL, 0, first) || hipGraphDestroy(first));
  hipGraphNode_t fill = add_kernel(outer, NULL, CALL(FILL, a, NULL, 64));
  OK(hipGraphAddDependencies(outer, &fill, &child, 1));
  hipGraphExec_t instance = instantiate(outer);
  OK(hipGraphLaunch(instance, NULL) || hipGraphLaunch(instance, NULL));
  REQUIRE(int_at(a, 9) == 10 && int_at(a, 19) == 19);

  OK(hipGraphExecChildGraphNodeSetParams(instance, child, second) || hipGraphDestroy(second));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(int_at(a, 19) == 20);
  OK(hipGraphDestroy(outer) || hipGraphExecDestroy(instance) || hipGetLastError());
}
