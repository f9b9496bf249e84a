// What a capture records, and what is refused during one, are as in ROCm.
// RUN: %hip_cpu -O1 %s -o %t && %t && env GPU_MEMPROF_CPU_SHUFFLE=1 %t
#include "Inputs/gate.h"

#include <thread>

static hipStream_t origin, side, apart;

static void begin(hipStreamCaptureMode mode = hipStreamCaptureModeGlobal) {
  OK(hipStreamBeginCapture(origin, mode));
}

static hipError_t end() {
  hipGraph_t graph;
  hipError_t status = hipStreamEndCapture(origin, &graph);
  EXPECT(hipGetLastError() == status && (status == hipSuccess) == (graph != nullptr));
  if (graph)
    OK(hipGraphDestroy(graph));
  return status;
}

static hipStreamCaptureStatus status_of(hipStream_t stream) {
  hipStreamCaptureStatus status;
  OK(hipStreamIsCapturing(stream, &status));
  return status;
}

static void order(hipStream_t first, hipStream_t then) {
  hipEvent_t event = new_event();
  OK(hipEventRecord(event, first));
  OK(hipStreamWaitEvent(then, event, 0));
  OK(hipEventDestroy(event));
}

// A diamond of 5 nodes and 5 edges: 1, then a wait beside 2 and the store that ends the wait, then 3.
static void events_fork_and_join() {
  int *number = pinned(), *flag = pinned();
  hipGraph_t graph, outer;
  hipGraphExec_t instance;
  begin();
  append<<<1, 1, 0, origin>>>(number, 1);
  order(origin, side);
  EXPECT(status_of(side) == hipStreamCaptureStatusActive);
  wait_for<<<1, 1, 0, origin>>>(flag);
  append<<<1, 1, 0, side>>>(number, 2);
  store<<<1, 1, 0, side>>>(flag, 1);
  order(side, origin);
  append<<<1, 1, 0, origin>>>(number, 3);
  FAILS(hipStreamEndCapture(side, &graph), hipErrorStreamCaptureUnmatched);
  OK(hipStreamEndCapture(origin, &graph));
  EXPECT(status_of(side) == hipStreamCaptureStatusNone && *number == 0);
  size_t nodes, edges, roots;
  OK(hipGraphGetNodes(graph, nullptr, &nodes));
  OK(hipGraphGetEdges(graph, nullptr, nullptr, &edges));
  OK(hipGraphGetRootNodes(graph, nullptr, &roots));
  EXPECT(nodes == 5 && edges == 5 && roots == 1);
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  OK(hipGraphLaunch(instance, nullptr));

  // A launch of a graph is captured as a child graph.
  begin();
  OK(hipGraphLaunch(instance, origin));
  append<<<1, 1, 0, origin>>>(number, 4);
  OK(hipStreamEndCapture(origin, &outer));
  OK(hipGraphInstantiate(&instance, outer, nullptr, nullptr, 0));
  OK(hipGraphLaunch(instance, origin));
  finish();
  EXPECT(*number == 1231234);
}

static void misuse_of_streams_and_events() {
  int *number = pinned();
  hipStreamCaptureStatus status;
  FAILS(hipStreamBeginCapture(nullptr, hipStreamCaptureModeGlobal),
        hipErrorStreamCaptureUnsupported);
  hipEvent_t earlier = new_event();
  OK(hipEventRecord(earlier, origin));
  begin();
  FAILS(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal), hipErrorIllegalState);
  FAILS(hipStreamIsCapturing(nullptr, &status), hipErrorStreamCaptureImplicit);
  FAILS(hipStreamWaitEvent(apart, earlier, 0), hipErrorStreamCaptureIsolation);
  order(origin, side);
  append<<<1, 1, 0, side>>>(number, 1);
  EXPECT(end() == hipErrorStreamCaptureUnjoined);

  begin();
  FAILS(hipEventQuery(earlier), hipErrorCapturedEvent);
  EXPECT(status_of(origin) == hipStreamCaptureStatusInvalidated);
  append<<<1, 1, 0, origin>>>(number, 1);
  EXPECT(hipGetLastError() == hipErrorStreamCaptureInvalidated);
  EXPECT(end() == hipErrorStreamCaptureInvalidated);

  begin();
  std::thread([] {
    hipGraph_t graph;
    FAILS(hipStreamEndCapture(origin, &graph), hipErrorStreamCaptureWrongThread);
  }).join();
  OK(end());
  finish();
  EXPECT(*number == 0);
}

static hipError_t allocate() {
  void *block;
  return hipMalloc(&block, 1);
}

static hipError_t wait_for_other_stream() {
  return hipStreamSynchronize(apart);
}

static hipError_t wait_for_captured_stream() {
  return hipStreamSynchronize(origin);
}

static hipError_t copy() {
  int from = 1, to;
  return hipMemcpy(&to, &from, sizeof to, hipMemcpyHostToHost);
}

// A call that is refused invalidates the capture, and no other does.
static void modes() {
  const auto global = hipStreamCaptureModeGlobal, local = hipStreamCaptureModeThreadLocal,
             relaxed = hipStreamCaptureModeRelaxed;
  const hipError_t refused = hipErrorStreamCaptureUnsupported;
  const struct {
    hipError_t (*call)();
    hipStreamCaptureMode of_capture, of_caller;
    bool is_in_other_thread;
    hipError_t answer;
  } rows[] = {
      {allocate, global, global, false, refused},
      {allocate, global, global, true, refused},
      {allocate, global, local, true, hipSuccess},
      {allocate, global, relaxed, false, hipSuccess},
      {allocate, local, global, false, refused},
      {allocate, local, global, true, hipSuccess},
      {allocate, relaxed, global, false, hipSuccess},
      {wait_for_other_stream, global, global, false, refused},
      {wait_for_other_stream, global, relaxed, false, hipSuccess},
      {wait_for_captured_stream, relaxed, relaxed, false, refused},
      {copy, relaxed, relaxed, true, hipErrorStreamCaptureImplicit},
      {hipDeviceSynchronize, relaxed, relaxed, true, refused},
  };
  for (const auto &row : rows) {
    auto call = [&] {
      hipStreamCaptureMode mode = row.of_caller;
      OK(hipThreadExchangeStreamCaptureMode(&mode));
      FAILS(row.call(), row.answer);
      OK(hipThreadExchangeStreamCaptureMode(&mode));
    };
    begin(row.of_capture);
    if (row.is_in_other_thread)
      std::thread(call).join();
    else
      call();
    EXPECT(end() == (row.answer == hipSuccess ? hipSuccess : hipErrorStreamCaptureInvalidated));
  }
}

// Each launch has the same scratch memory. The instance may go while launches are pending.
static void allocations_become_nodes() {
  int *scratch, *result = pinned();
  size_t before, after;
  hipGraph_t graph;
  hipGraphExec_t instance, second;
  OK(hipMemGetInfo(&before, nullptr));
  begin();
  OK(hipMallocAsync((void **)&scratch, 4 << 20, origin));
  OK(hipMemcpyAsync(scratch, result, 4, hipMemcpyHostToDevice, origin));
  append<<<1, 1, 0, origin>>>(scratch, 7);
  OK(hipMemcpyAsync(result, scratch, 4, hipMemcpyDeviceToHost, origin));
  OK(hipFreeAsync(scratch, origin));
  OK(hipStreamEndCapture(origin, &graph));
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  FAILS(hipGraphInstantiate(&second, graph, nullptr, nullptr, 0), hipErrorNotSupported);
  gate held(origin);
  for (int i = 0; i < 3; ++i)
    OK(hipGraphLaunch(instance, origin));
  OK(hipGraphExecDestroy(instance));
  OK(hipGraphDestroy(graph));
  OK(hipMemGetInfo(&after, nullptr));
  EXPECT(after == before - (4 << 20));
  held.open();
  finish();
  OK(hipMemGetInfo(&after, nullptr));
  EXPECT(*result == 777 && after == before);
}

static void an_allocation_may_outlive_its_launch() {
  int *kept, value;
  hipGraph_t graph;
  hipGraphExec_t instance;
  begin();
  OK(hipMallocAsync((void **)&kept, 4, origin));
  store<<<1, 1, 0, origin>>>(kept, 9);
  OK(hipStreamEndCapture(origin, &graph));
  OK(hipGraphInstantiate(&instance, graph, nullptr, nullptr, 0));
  FAILS(hipFree(kept), hipErrorInvalidValue);
  OK(hipGraphLaunch(instance, origin));
  FAILS(hipGraphLaunch(instance, origin), hipErrorInvalidValue);
  OK(hipFreeAsync(kept, origin));
  OK(hipGraphLaunch(instance, origin));
  OK(hipGraphExecDestroy(instance));
  OK(hipGraphDestroy(graph));
  OK(hipMemcpy(&value, kept, 4, hipMemcpyDeviceToHost));
  EXPECT(value == 9);
  OK(hipFree(kept));
}

int main() {
  origin = new_stream(hipStreamDefault);
  side = new_stream();
  apart = new_stream();
  events_fork_and_join();
  misuse_of_streams_and_events();
  modes();
  allocations_become_nodes();
  an_allocation_may_outlive_its_launch();
}
