// Graphs are built, read, cloned and updated. Digits tell which kernels ran, and in what order.
// RUN: %hip_cpu -O1 %s -o %t && %t
// RUN: for seed in 1 2 3; do env GPU_MEMPROF_CPU_SHUFFLE=$seed %t; done
#include "gate.h"

#include <vector>

extern "C" void __cpu_device_time_next(void *node, volatile uint64_t *times);

using nodes = std::vector<hipGraphNode_t>;

__device__ int variable[2];
static int *number;

// The arguments last only until the next call.
static hipKernelNodeParams *kernel(int digit, const void *function = (void *)append) {
  static int value;
  static void *arguments[] = {&number, &value};
  static hipKernelNodeParams params;
  value = digit;
  params = {dim3(1), nullptr, (void *)function, dim3(1), arguments, 0};
  return &params;
}

static hipGraph_t new_graph() {
  hipGraph_t graph;
  OK(hipGraphCreate(&graph, 0));
  return graph;
}

static hipGraphNode_t add_digit(hipGraph_t graph, int digit, nodes after = {}) {
  hipGraphNode_t node;
  OK(hipGraphAddKernelNode(&node, graph, after.data(), after.size(), kernel(digit)));
  return node;
}

static hipGraphExec_t instantiate(hipGraph_t graph) {
  hipGraphExec_t instance;
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  return instance;
}

static int run(hipGraphExec_t instance) {
  *number = 0;
  OK(hipGraphLaunch(instance, nullptr));
  OK(hipStreamSynchronize(nullptr));
  return *number;
}

static void edges_give_the_order() {
  hipGraph_t graph = new_graph(), clone;
  hipGraphNode_t three = add_digit(graph, 3), one = add_digit(graph, 1), found, list[4];
  hipGraphNode_t two = add_digit(graph, 2, {one});
  OK(hipGraphAddDependencies(graph, &two, &three, 1));
  FAILS(hipGraphAddDependencies(graph, &two, &three, 1), hipErrorInvalidValue);
  FAILS(hipGraphAddEmptyNode(&found, new_graph(), &one, 1), hipErrorInvalidValue);
  size_t count = 4;
  OK(hipGraphGetNodes(graph, list, &count));
  EXPECT(count == 3 && nodes(list, list + 4) == nodes({one, two, three, nullptr}));
  OK(hipGraphNodeGetDependencies(three, list, &count));
  OK(hipGraphNodeGetDependentNodes(one, list + 1, &count));
  EXPECT(count == 1 && list[0] == two && list[1] == two);
  EXPECT(run(instantiate(graph)) == 123);

  OK(hipGraphClone(&clone, graph));
  OK(hipGraphNodeFindInClone(&found, two, clone));
  OK(hipGraphKernelNodeSetParams(found, kernel(9)));
  hipKernelNodeParams params;
  OK(hipGraphKernelNodeGetParams(two, &params));
  EXPECT(params.func == (void *)append && *(int *)params.kernelParams[1] == 2);
  params.gridDim.x = 2;
  OK(hipGraphKernelNodeSetParams(two, &params));
  EXPECT(run(instantiate(clone)) == 193 && run(instantiate(graph)) == 1223);

  hipGraphExec_t cyclic;
  OK(hipGraphAddDependencies(graph, &three, &one, 1));
  FAILS(hipGraphInstantiate(&cyclic, graph, nullptr, nullptr, 0), hipErrorInvalidValue);
  OK(hipGraphDestroyNode(two));
  count = 2;
  OK(hipGraphGetEdges(graph, list, list + 2, &count));
  EXPECT(count == 1 && list[0] == three && list[2] == one && run(instantiate(graph)) == 31);
  OK(hipGraphRemoveDependencies(graph, &three, &one, 1));
  OK(hipGraphGetRootNodes(graph, nullptr, &count));
  EXPECT(count == 2);
}

// Sets 2 rows of 2 ints to 6, takes the last through a variable, and multiplies it by 7 on the host.
static void copies_sets_and_host_functions() {
  hipGraph_t graph = new_graph();
  int *rows = pinned(6), *corner = pinned();
  hipGraphNode_t set, box, in, out, host;
  hipMemsetParams fill = {rows, 4, 2, 12, 6, 2};
  hipMemcpy3DParms copy = {};
  copy.srcPtr = {rows, 12, 12, 2};
  copy.srcPos = {4, 1, 0};
  copy.dstPtr = {corner, 4, 4, 1};
  copy.extent = {4, 1, 1};
  copy.kind = hipMemcpyDefault;
  hipHostNodeParams call = {[](void *value) { *(int *)value *= 7; }, number};
  OK(hipGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
  OK(hipGraphAddMemcpyNode(&box, graph, &set, 1, &copy));
  OK(hipGraphAddMemcpyNodeToSymbol(&in, graph, &box, 1, variable, corner, 4, 4, hipMemcpyDefault));
  OK(hipGraphAddMemcpyNodeFromSymbol(&out, graph, &in, 1, number, variable, 4, 4,
                                     hipMemcpyDefault));
  OK(hipGraphAddHostNode(&host, graph, &out, 1, &call));
  hipGraphExec_t instance = instantiate(graph);
  EXPECT(run(instance) == 42 &&
         std::vector<int>(rows, rows + 6) == std::vector<int>({6, 6, 0, 6, 6, 0}));

  hipGraphNodeType type;
  OK(hipGraphNodeGetType(host, &type));
  OK(hipGraphMemcpyNodeGetParams(box, &copy));
  OK(hipGraphMemsetNodeGetParams(set, &fill));
  EXPECT(type == hipGraphNodeTypeHost && copy.srcPos.y == 1 && fill.pitch == 12);
  FAILS(hipGraphMemsetNodeGetParams(box, &fill), hipErrorInvalidValue);
  fill.value = 3;
  OK(hipGraphExecMemsetNodeSetParams(instance, set, &fill));
  EXPECT(run(instance) == 21);
  FAILS(hipGraphExecMemcpyNodeSetParams1D(instance, box, corner, rows, 4, hipMemcpyHostToHost),
        hipErrorInvalidValue);
  OK(hipGraphExecMemcpyNodeSetParams1D(instance, box, corner, rows + 2, 4, hipMemcpyDefault));
  EXPECT(run(instance) == 0);
}

static void updates_leave_queued_launches_alone() {
  hipGraph_t graph = new_graph(), alike = new_graph();
  hipGraphNode_t one = add_digit(graph, 1), two = add_digit(graph, 2, {one}), culprit, empty;
  hipGraphNode_t last = add_digit(alike, 5, {add_digit(alike, 4)});
  hipGraphExec_t instance = instantiate(graph);
  hipGraphExecUpdateResult result;
  *number = 0;
  gate held(nullptr);
  OK(hipGraphLaunch(instance, nullptr));
  OK(hipGraphExecKernelNodeSetParams(instance, two, kernel(3)));
  OK(hipGraphLaunch(instance, nullptr));
  OK(hipGraphExecUpdate(instance, alike, &culprit, &result));
  OK(hipGraphLaunch(instance, nullptr));
  held.open();
  finish();
  EXPECT(*number == 121345 && result == hipGraphExecUpdateSuccess);

  OK(hipGraphExecKernelNodeSetParams(instance, two, kernel(8, (void *)store)));
  FAILS(hipGraphExecKernelNodeSetParams(instance, last, kernel(1)), hipErrorInvalidValue);
  FAILS(hipGraphExecKernelNodeSetParams(instance, two, kernel(1, (void *)run)),
        hipErrorInvalidDeviceFunction);
  OK(hipGraphAddEmptyNode(&empty, alike, &last, 1));
  FAILS(hipGraphExecUpdate(instance, alike, &culprit, &result), hipErrorGraphExecUpdateFailure);
  EXPECT(result == hipGraphExecUpdateErrorTopologyChanged);
  OK(hipGraphDestroyNode(last));
  FAILS(hipGraphExecUpdate(instance, alike, &culprit, &result), hipErrorGraphExecUpdateFailure);
  EXPECT(result == hipGraphExecUpdateErrorNodeTypeChanged && culprit == empty);
  EXPECT(run(instance) == 8);
}

static void child_graphs_are_copies() {
  hipGraph_t inner = new_graph(), graph = new_graph(), embedded;
  hipGraphNode_t two = add_digit(inner, 2), one = add_digit(graph, 1), child, root;
  add_digit(inner, 3, {two});
  OK(hipGraphAddChildGraphNode(&child, graph, &one, 1, inner));
  hipGraphNode_t four = add_digit(graph, 4, {child});
  OK(hipGraphKernelNodeSetParams(two, kernel(7)));
  hipGraphExec_t instance = instantiate(graph);
  EXPECT(run(instance) == 1234);
  OK(hipGraphExecChildGraphNodeSetParams(instance, child, inner));

  // Nodes are timed by their handles, in a child too, and even when the graph has gone.
  size_t count = 1;
  OK(hipGraphChildGraphNodeGetGraph(child, &embedded));
  OK(hipGraphGetRootNodes(embedded, &root, &count));
  OK(hipGraphDestroy(graph));
  volatile uint64_t early[2] = {}, late[2] = {};
  __cpu_device_time_next(four, late);
  __cpu_device_time_next(root, early);
  EXPECT(run(instance) == 1734);
  EXPECT(early[0] && early[0] <= early[1] && early[1] <= late[0] && late[0] <= late[1]);
  late[0] = 0;
  EXPECT(run(instance) == 1734 && !late[0]);
}

// A graph waits for one stream's 1, adds 2, and lets another stream add 3.
static void event_nodes_order_streams() {
  hipGraph_t graph = new_graph();
  hipStream_t before = new_stream(), during = new_stream(), after = new_stream();
  hipEvent_t awaited = new_event(), recorded = new_event();
  hipGraphNode_t wait, record;
  OK(hipGraphAddEventWaitNode(&wait, graph, nullptr, 0, awaited));
  hipGraphNode_t two = add_digit(graph, 2, {wait});
  OK(hipGraphAddEventRecordNode(&record, graph, &two, 1, recorded));
  *number = 0;
  gate held(before);
  append<<<1, 1, 0, before>>>(number, 1);
  OK(hipEventRecord(awaited, before));
  OK(hipGraphLaunch(instantiate(graph), during));
  OK(hipStreamWaitEvent(after, recorded, 0));
  append<<<1, 1, 0, after>>>(number, 3);
  EXPECT(hipEventQuery(recorded) == hipErrorNotReady);
  held.open();
  OK(hipStreamSynchronize(after));
  EXPECT(*number == 123);
}

#if HIP_VERSION >= 50700000
static void nodes_can_be_switched_off() {
  hipGraph_t graph = new_graph();
  hipGraphNode_t two = add_digit(graph, 2, {add_digit(graph, 1)});
  add_digit(graph, 3, {two});
  hipGraphExec_t instance = instantiate(graph);
  unsigned is_enabled;
  OK(hipGraphNodeSetEnabled(instance, two, 0));
  OK(hipGraphNodeGetEnabled(instance, two, &is_enabled));
  EXPECT(!is_enabled && run(instance) == 13);
  OK(hipGraphNodeSetEnabled(instance, two, 1));
  EXPECT(run(instance) == 123);
}

// One graph allocates and sets an int, and another reads and frees it.
static void allocation_passes_between_graphs() {
  hipGraph_t maker = new_graph(), user = new_graph(), clone;
  hipGraphNode_t allocate, set, copy, release;
  hipMemAllocNodeParams params = {}, read_back;
  params.poolProps.allocType = hipMemAllocationTypePinned;
  params.poolProps.location = {hipMemLocationTypeDevice, 0};
  params.bytesize = 4;
  OK(hipGraphAddMemAllocNode(&allocate, maker, nullptr, 0, &params));
  hipMemsetParams fill = {params.dptr, 4, 1, 0, 56, 1};
  OK(hipGraphAddMemsetNode(&set, maker, &allocate, 1, &fill));
  OK(hipGraphAddMemcpyNode1D(&copy, user, nullptr, 0, number, params.dptr, 4, hipMemcpyDefault));
  FAILS(hipGraphAddMemFreeNode(&release, user, &copy, 1, number), hipErrorInvalidValue);
  OK(hipGraphAddMemFreeNode(&release, user, &copy, 1, params.dptr));
  void *freed;
  OK(hipGraphMemAllocNodeGetParams(allocate, &read_back));
  OK(hipGraphMemFreeNodeGetParams(release, &freed));
  EXPECT(read_back.dptr == params.dptr && read_back.bytesize == 4 && freed == params.dptr);
  FAILS(hipGraphClone(&clone, maker), hipErrorNotSupported);
  hipGraphExec_t making, using_up = instantiate(user);
  OK(hipGraphInstantiateWithFlags(&making, maker, hipGraphInstantiateFlagAutoFreeOnLaunch));
  EXPECT(run(making) == 0 && run(making) == 0 && run(using_up) == 56);
  FAILS(hipFree(params.dptr), hipErrorInvalidValue);
}
#endif

int main() {
  number = pinned();
  edges_give_the_order();
  copies_sets_and_host_functions();
  updates_leave_queued_launches_alone();
  child_graphs_are_copies();
  event_nodes_order_streams();
#if HIP_VERSION >= 50700000
  nodes_can_be_switched_off();
  allocation_passes_between_graphs();
#endif
}
