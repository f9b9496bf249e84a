// Streams, events, and graphs that were captured from streams.
#include "api/stream.h"

#include <stdalign.h>

// In each handle, past the word that own_free overwrites.
typedef enum { DESTROYED, STREAM = 0x5712ea3, EVENT = 0xe7e27, GRAPH = 0x62a94 } tag_t;
typedef struct {
  void *unused;
  tag_t tag;
} handle_t;

typedef struct command {
  struct command *next;
  void (*run)(const void *data);
  size_t bytes;
  alignas(256) char data[];
} command_t;

// Commands in the order of their capture, which respects every dependency.
typedef struct {
  handle_t handle;
  command_t *first, **end;
  size_t references;
  struct stream *origin; // While it is being captured.
  struct stream *members;
} graph_t;

typedef struct stream {
  handle_t handle;
  unsigned flags;
  int priority, device;
  graph_t *capture;
  struct stream *next_member;
} stream_t;

typedef struct {
  handle_t handle;
  unsigned flags;
  _Atomic uint64_t time_ns; // 0 until recorded.
  stream_t *captured_in;
} event_t;

static _Thread_local stream_t default_stream = {.handle.tag = STREAM};

static bool is_a(tag_t tag, const void *handle) {
  return (uintptr_t)handle >= PAGE_BYTES && ((const handle_t *)handle)->tag == tag;
}

// The null stream and the named ones are small numbers.
static stream_t *stream_of(hipStream_t stream) {
  return (uintptr_t)stream <= (uintptr_t)hipStreamPerThread ? &default_stream : (stream_t *)stream;
}

hipError_t require_stream(hipStream_t stream) {
  return noted(is_a(STREAM, stream_of(stream)) ? hipSuccess : hipErrorContextIsDestroyed);
}

static graph_t *capture_of(hipStream_t stream) {
  return stream ? stream_of(stream)->capture : NULL;
}

hipError_t require_live_stream(hipStream_t stream) {
  TRY(require_stream(stream));
  return noted(capture_of(stream) ? hipErrorStreamCaptureUnsupported : hipSuccess);
}

hipError_t submit(hipStream_t stream, void (*run)(const void *), const void *data, size_t bytes) {
  TRY(require_stream(stream));
  graph_t *graph = capture_of(stream);
  if (!graph) {
    run(data);
    return hipSuccess;
  }
  HOLD(LOCK_STREAMS);
  command_t *command = *graph->end = own_alloc(sizeof *command + bytes);
  command->run = run;
  command->bytes = bytes;
  copy_bytes(command->data, data, bytes);
  graph->end = &command->next;
  return hipSuccess;
}

HIP_API hipDeviceGetStreamPriorityRange(int *least, int *greatest) {
  if (least)
    *least = 1;
  if (greatest)
    *greatest = -1;
  return hipSuccess;
}

HIP_API hipStreamCreateWithPriority(hipStream_t *created, unsigned flags, int priority) {
  REQUIRE(created && flags <= hipStreamNonBlocking, hipErrorInvalidValue);
  stream_t *stream = own_alloc(sizeof *stream);
  *stream = (stream_t){.handle.tag = STREAM,
                       .flags = flags,
                       .priority = (priority > 0) - (priority < 0),
                       .device = current_device()};
  *created = (hipStream_t)stream;
  return hipSuccess;
}

HIP_API hipStreamCreateWithFlags(hipStream_t *created, unsigned flags) {
  return hipStreamCreateWithPriority(created, flags, 0);
}

HIP_API hipStreamCreate(hipStream_t *created) {
  return hipStreamCreateWithPriority(created, 0, 0);
}

HIP_API hipStreamDestroy(hipStream_t stream) {
  REQUIRE(stream_of(stream) != &default_stream, hipErrorInvalidHandle);
  TRY(require_live_stream(stream));
  stream_of(stream)->handle.tag = DESTROYED;
  own_free(stream, sizeof(stream_t));
  return hipSuccess;
}

HIP_API hipStreamSynchronize(hipStream_t stream) {
  return require_live_stream(stream);
}

HIP_API hipStreamQuery(hipStream_t stream) {
  return require_live_stream(stream);
}

HIP_API hipStreamGetFlags(hipStream_t stream, unsigned *flags) {
  TRY(require_stream(stream));
  return ANSWER(flags, stream_of(stream)->flags);
}

HIP_API hipStreamGetPriority(hipStream_t stream, int *priority) {
  TRY(require_stream(stream));
  return ANSWER(priority, stream_of(stream)->priority);
}

EXPORT int hipGetStreamDeviceId(hipStream_t stream) {
  if (stream_of(stream) == &default_stream)
    return current_device();
  return is_a(STREAM, stream) ? stream_of(stream)->device : -1;
}

HIP_API hipStreamGetDevice(hipStream_t stream, hipDevice_t *device) {
  TRY(require_stream(stream));
  return ANSWER(device, hipGetStreamDeviceId(stream));
}

typedef struct {
  hipHostFn_t function;
  hipStreamCallback_t callback;
  hipStream_t stream;
  void *argument;
} host_call_t;

static void call_host(const void *data) {
  const host_call_t *call = data;
  if (call->function)
    call->function(call->argument);
  else
    call->callback(call->stream, hipSuccess, call->argument);
}

HIP_API hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *argument) {
  REQUIRE(function, hipErrorInvalidValue);
  host_call_t call = {.function = function, .argument = argument};
  return submit(stream, call_host, &call, sizeof call);
}

HIP_API hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *argument,
                             unsigned flags) {
  REQUIRE(callback && !flags, hipErrorInvalidValue);
  host_call_t call = {NULL, callback, stream, argument};
  return submit(stream, call_host, &call, sizeof call);
}

HIP_API hipEventCreateWithFlags(hipEvent_t *created, unsigned flags) {
  REQUIRE(created, hipErrorInvalidValue);
  event_t *event = own_alloc(sizeof *event);
  event->handle.tag = EVENT;
  event->flags = flags;
  *created = (hipEvent_t)event;
  return hipSuccess;
}

HIP_API hipEventCreate(hipEvent_t *created) {
  return hipEventCreateWithFlags(created, 0);
}

HIP_API hipEventQuery(hipEvent_t event) {
  return noted(is_a(EVENT, event) ? hipSuccess : hipErrorInvalidHandle);
}

HIP_API hipEventSynchronize(hipEvent_t event) {
  return hipEventQuery(event);
}

HIP_API hipEventDestroy(hipEvent_t event) {
  TRY(hipEventQuery(event));
  ((event_t *)event)->handle.tag = DESTROYED;
  own_free(event, sizeof(event_t));
  return hipSuccess;
}

HIP_API hipEventRecord(hipEvent_t handle, hipStream_t stream) {
  TRY(hipEventQuery(handle));
  TRY(require_stream(stream));
  event_t *event = (event_t *)handle;
  event->captured_in = capture_of(stream) ? stream_of(stream) : NULL;
  event->time_ns = now_ns();
  return hipSuccess;
}

HIP_API hipEventElapsedTime(float *milliseconds, hipEvent_t first, hipEvent_t last) {
  TRY(hipEventQuery(first));
  TRY(hipEventQuery(last));
  const event_t *start = (event_t *)first, *stop = (event_t *)last;
  bool is_timed = !((start->flags | stop->flags) & hipEventDisableTiming);
  REQUIRE(is_timed && start->time_ns && stop->time_ns, hipErrorInvalidHandle);
  return ANSWER(milliseconds, (int64_t)(stop->time_ns - start->time_ns) / 1e6);
}

static void join_capture(stream_t *stream, graph_t *graph) {
  stream->capture = graph;
  stream->next_member = graph->members;
  graph->members = stream;
}

HIP_API hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, UNUSED unsigned flags) {
  TRY(hipEventQuery(event));
  TRY(require_stream(stream));
  HOLD(LOCK_STREAMS);
  const stream_t *source = ((event_t *)event)->captured_in;
  if (stream && is_a(STREAM, source) && source->capture && !capture_of(stream))
    join_capture(stream_of(stream), source->capture);
  return hipSuccess;
}

HIP_API hipStreamBeginCapture(hipStream_t stream, UNUSED hipStreamCaptureMode mode) {
  TRY(require_stream(stream));
  REQUIRE(stream, hipErrorStreamCaptureUnsupported);
  REQUIRE(!capture_of(stream), hipErrorIllegalState);
  graph_t *graph = own_alloc(sizeof *graph);
  *graph = (graph_t){
      .handle.tag = GRAPH, .end = &graph->first, .references = 1, .origin = stream_of(stream)};
  join_capture(graph->origin, graph);
  return hipSuccess;
}

HIP_API hipStreamEndCapture(hipStream_t stream, hipGraph_t *captured) {
  TRY(require_stream(stream));
  HOLD(LOCK_STREAMS);
  graph_t *graph = capture_of(stream);
  REQUIRE(captured, hipErrorInvalidValue);
  REQUIRE(graph, hipErrorIllegalState);
  REQUIRE(graph->origin == stream_of(stream), hipErrorStreamCaptureUnmatched);
  for (stream_t *member = graph->members; member; member = member->next_member)
    member->capture = NULL;
  *captured = (hipGraph_t)graph;
  return hipSuccess;
}

HIP_API hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status) {
  TRY(require_stream(stream));
  return ANSWER(status,
                capture_of(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone);
}

// A captured graph cannot be edited, so its instances share it.
HIP_API hipGraphInstantiateWithFlags(hipGraphExec_t *instance, hipGraph_t graph,
                                     UNUSED unsigned long long flags) {
  HOLD(LOCK_STREAMS);
  REQUIRE(instance && is_a(GRAPH, graph), hipErrorInvalidValue);
  ++((graph_t *)graph)->references;
  *instance = (hipGraphExec_t)graph;
  return hipSuccess;
}

HIP_API hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph,
                            UNUSED hipGraphNode_t *culprit, UNUSED char *log,
                            UNUSED size_t log_bytes) {
  return hipGraphInstantiateWithFlags(instance, graph, 0);
}

HIP_API hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  REQUIRE(is_a(GRAPH, instance), hipErrorInvalidValue);
  for (const command_t *command = ((graph_t *)instance)->first; command; command = command->next)
    TRY(submit(stream, command->run, command->data, command->bytes));
  return hipSuccess;
}

HIP_API hipGraphDestroy(hipGraph_t handle) {
  HOLD(LOCK_STREAMS);
  REQUIRE(is_a(GRAPH, handle), hipErrorInvalidValue);
  graph_t *graph = (graph_t *)handle;
  if (--graph->references)
    return hipSuccess;
  for (command_t *command; (command = graph->first);) {
    graph->first = command->next;
    own_free(command, sizeof *command + command->bytes);
  }
  graph->handle.tag = DESTROYED;
  own_free(graph, sizeof *graph);
  return hipSuccess;
}

HIP_API hipGraphExecDestroy(hipGraphExec_t instance) {
  return hipGraphDestroy((hipGraph_t)instance);
}
