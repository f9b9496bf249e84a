// An instance is launched after each kind of change, and each launch is counted as it then is.
// RUN: %hip_c %s -o %t && %count %t && %expect %t.prof && %expect %t.prof.naive
#include "graph_test.h"

// EXPECT-PROFILE: dispatches=7 dispatches.1.kernel=bump dispatches.2.kernel=fill

// A kernel, then a set of 8 bytes, then a copy of 16.
static hipGraph_t build(hipGraphNode_t nodes[3], const hipKernelNodeParams *call, void *to,
                        void *from) {
  hipGraph_t graph = new_graph();
  nodes[0] = add_kernel(graph, NULL, call);
  hipMemsetParams set = {.dst = from, .elementSize = 4, .width = 2, .height = 1};
  OK(hipGraphAddMemsetNode(&nodes[1], graph, &nodes[0], 1, &set));
  OK(hipGraphAddMemcpyNode1D(&nodes[2], graph, &nodes[1], 1, to, from, 16,
                             hipMemcpyDeviceToDevice));
  return graph;
}

int main(void) {
  // EXPECT-NEXT: space=device dispatch.0.writes=10 dispatch.1.writes=5 device.writes=15
  void *a = device_bytes(256);
  // EXPECT-NEXT: space=device dispatch.2.writes=20 dispatch.3.writes=30 device.writes=140
  void *b = device_bytes(256);
  // Launches 1 and 2 set 8 bytes and copy 16; 3 sets 64 and copies 32; the other five are as the first.
  void *from = device_bytes(256); // EXPECT: space=device copied_in=120 copied_out=144
  void *to = device_bytes(256);   // EXPECT: space=device copied_in=144
  hipGraphNode_t nodes[3], others[3], culprit;
  hipGraph_t graph = build(nodes, CALL(FILL, a, NULL, 10), to, from);
  hipGraphExec_t instance = instantiate(graph);
  OK(hipGraphKernelNodeSetParams(nodes[0], CALL(FILL, b, NULL, 64))); // The instance keeps its own.
  OK(hipGraphLaunch(instance, NULL));

  OK(hipGraphExecKernelNodeSetParams(instance, nodes[0], CALL(BUMP, a, NULL, 5)));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(int_at(a, 4) == 5 && int_at(a, 5) == 5);

  hipMemsetParams wider = {.dst = from, .elementSize = 1, .width = 64, .height = 1};
  OK(hipGraphExecMemsetNodeSetParams(instance, nodes[1], &wider));
  OK(hipGraphExecMemcpyNodeSetParams1D(instance, nodes[2], to, from, 32, hipMemcpyDeviceToDevice));
  OK(hipGraphNodeSetEnabled(instance, nodes[0], 0));
  OK(hipGraphLaunch(instance, NULL));
  OK(hipGraphNodeSetEnabled(instance, nodes[0], 1));

  hipGraph_t newer = build(others, CALL(FILL, b, NULL, 20), to, from), clone;
  enum hipGraphExecUpdateResult outcome;
  OK(hipGraphClone(&clone, newer) || hipGraphDestroy(newer));
  OK(hipGraphExecUpdate(instance, clone, &culprit, &outcome) || hipGraphDestroy(clone));
  OK(hipGraphLaunch(instance, NULL));

  // The instance still goes by the first graph's nodes. Changes that are refused change nothing.
  OK(hipGraphExecKernelNodeSetParams(instance, nodes[0], CALL(FILL, b, NULL, 30)));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(hipGraphExecKernelNodeSetParams(instance, nodes[1], CALL(FILL, a, NULL, 1)));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(hipGraphExecUpdate(instance, new_graph(), &culprit, &outcome));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(hipGraphLaunch(instance, (hipStream_t)&outcome));
  OK(hipGraphLaunch(instance, NULL));
  REQUIRE(int_at(b, 29) == 29);
}
