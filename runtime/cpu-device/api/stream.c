// Streams, events, and graphs that were captured from streams.
#include "api/stream.h"

#include <stdalign.h>

// Streams, events and graphs start with a handle, whose tag tells a valid one from a destroyed one.
// The tag comes second because own_free overwrites the first word.
enum handle_tag { DESTROYED, STREAM = 0x5712ea3, EVENT = 0xe7e27, GRAPH = 0x62a94 };
struct handle {
  void *unused;
  enum handle_tag tag;
};

struct command {
  struct command *next;
  void (*run)(const void *data);
  size_t bytes;
  alignas(256) char data[];
};

// Commands in the order of their capture, which respects every dependency.
struct graph {
  struct handle handle;
  struct command *first, **end;
  size_t references;
  struct stream *origin; // While it is being captured.
  struct stream *members;
};

struct stream {
  struct handle handle;
  unsigned flags;
  int priority, device;
  struct graph *capture;
  struct stream *next_member;
};

struct event {
  struct handle handle;
  unsigned flags;
  _Atomic uint64_t time_ns; // 0 until recorded.
  struct stream *captured_in;
};

static _Thread_local struct stream default_stream = {.handle.tag = STREAM};

static bool is_a(enum handle_tag tag, const void *handle) {
  return (uintptr_t)handle >= PAGE_BYTES && ((const struct handle *)handle)->tag == tag;
}

// The null stream and the named ones are small numbers.
static struct stream *stream_of(hipStream_t stream) {
  return (uintptr_t)stream <= (uintptr_t)hipStreamPerThread ? &default_stream
                                                            : (struct stream *)stream;
}

hipError_t require_stream(hipStream_t stream) {
  return noted(is_a(STREAM, stream_of(stream)) ? hipSuccess : hipErrorContextIsDestroyed);
}

static struct graph *capture_of(hipStream_t stream) {
  return stream ? stream_of(stream)->capture : NULL;
}

bool is_capturing(hipStream_t stream) {
  return capture_of(stream);
}

hipError_t require_live_stream(hipStream_t stream) {
  TRY(require_stream(stream));
  return noted(capture_of(stream) ? hipErrorStreamCaptureUnsupported : hipSuccess);
}

hipError_t submit(hipStream_t stream, void (*run)(const void *), const void *data, size_t bytes) {
  TRY(require_stream(stream));
  struct graph *graph = capture_of(stream);
  if (!graph) {
    run(data);
    return hipSuccess;
  }
  HOLD(LOCK_STREAMS);
  struct command *command = own_alloc(sizeof *command + bytes);
  *graph->end = command;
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
  struct stream *stream = own_alloc(sizeof *stream);
  *stream = (struct stream){.handle.tag = STREAM,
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
  own_free(stream, sizeof(struct stream));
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

HIP_API hipStreamGetDevice(hipStream_t stream, int *device) {
  TRY(require_stream(stream));
  return ANSWER(device, hipGetStreamDeviceId(stream));
}

struct host_call {
  hipHostFn_t function;
  hipStreamCallback_t callback;
  hipStream_t stream;
  void *argument;
};

static void call_host(const void *data) {
  const struct host_call *call = data;
  if (call->function)
    call->function(call->argument);
  else
    call->callback(call->stream, hipSuccess, call->argument);
}

HIP_API hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *argument) {
  REQUIRE(function, hipErrorInvalidValue);
  struct host_call call = {.function = function, .argument = argument};
  return submit(stream, call_host, &call, sizeof call);
}

HIP_API hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *argument,
                             unsigned flags) {
  REQUIRE(callback && !flags, hipErrorInvalidValue);
  struct host_call call = {NULL, callback, stream, argument};
  return submit(stream, call_host, &call, sizeof call);
}

HIP_API hipEventCreateWithFlags(hipEvent_t *created, unsigned flags) {
  REQUIRE(created, hipErrorInvalidValue);
  struct event *event = own_alloc(sizeof *event);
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
  ((struct event *)event)->handle.tag = DESTROYED;
  own_free(event, sizeof(struct event));
  return hipSuccess;
}

HIP_API hipEventRecord(hipEvent_t handle, hipStream_t stream) {
  TRY(hipEventQuery(handle));
  TRY(require_stream(stream));
  struct event *event = (struct event *)handle;
  event->captured_in = capture_of(stream) ? stream_of(stream) : NULL;
  event->time_ns = now_ns();
  return hipSuccess;
}

HIP_API hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, UNUSED unsigned flags) {
  return hipEventRecord(event, stream);
}

HIP_API hipEventElapsedTime(float *milliseconds, hipEvent_t first, hipEvent_t last) {
  TRY(hipEventQuery(first));
  TRY(hipEventQuery(last));
  const struct event *start = (struct event *)first, *stop = (struct event *)last;
  bool is_timed = !((start->flags | stop->flags) & hipEventDisableTiming);
  REQUIRE(is_timed && start->time_ns && stop->time_ns, hipErrorInvalidHandle);
  return ANSWER(milliseconds, (int64_t)(stop->time_ns - start->time_ns) / 1e6);
}

static void join_capture(struct stream *stream, struct graph *graph) {
  stream->capture = graph;
  stream->next_member = graph->members;
  graph->members = stream;
}

HIP_API hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, UNUSED unsigned flags) {
  TRY(hipEventQuery(event));
  TRY(require_stream(stream));
  HOLD(LOCK_STREAMS);
  const struct stream *source = ((struct event *)event)->captured_in;
  if (stream && is_a(STREAM, source) && source->capture && !capture_of(stream))
    join_capture(stream_of(stream), source->capture);
  return hipSuccess;
}

HIP_API hipStreamBeginCapture(hipStream_t stream, UNUSED int mode) {
  TRY(require_stream(stream));
  REQUIRE(stream, hipErrorStreamCaptureUnsupported);
  REQUIRE(!capture_of(stream), hipErrorIllegalState);
  struct graph *graph = own_alloc(sizeof *graph);
  *graph = (struct graph){
      .handle.tag = GRAPH, .end = &graph->first, .references = 1, .origin = stream_of(stream)};
  join_capture(graph->origin, graph);
  return hipSuccess;
}

HIP_API hipStreamEndCapture(hipStream_t stream, hipGraph_t *captured) {
  TRY(require_stream(stream));
  HOLD(LOCK_STREAMS);
  struct graph *graph = capture_of(stream);
  REQUIRE(captured, hipErrorInvalidValue);
  REQUIRE(graph, hipErrorIllegalState);
  REQUIRE(graph->origin == stream_of(stream), hipErrorStreamCaptureUnmatched);
  for (struct stream *member = graph->members; member; member = member->next_member)
    member->capture = NULL;
  *captured = (hipGraph_t)graph;
  return hipSuccess;
}

HIP_API hipStreamIsCapturing(hipStream_t stream, int *status) {
  TRY(require_stream(stream));
  return ANSWER(status,
                capture_of(stream) ? hipStreamCaptureStatusActive : hipStreamCaptureStatusNone);
}

// No call is refused because of another stream's capture, so the mode is only kept.
HIP_API hipThreadExchangeStreamCaptureMode(int *mode) {
  static _Thread_local int thread_mode;
  REQUIRE(mode && (unsigned)*mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
  int previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return hipSuccess;
}

// A captured graph cannot be edited, so its instances share it.
HIP_API hipGraphInstantiateWithFlags(hipGraphExec_t *instance, hipGraph_t graph,
                                     UNUSED unsigned long long flags) {
  HOLD(LOCK_STREAMS);
  REQUIRE(instance && is_a(GRAPH, graph), hipErrorInvalidValue);
  ++((struct graph *)graph)->references;
  *instance = (hipGraphExec_t)graph;
  return hipSuccess;
}

HIP_API hipGraphInstantiate(hipGraphExec_t *instance, hipGraph_t graph, UNUSED void **culprit,
                            UNUSED char *log, UNUSED size_t log_bytes) {
  return hipGraphInstantiateWithFlags(instance, graph, 0);
}

HIP_API hipGraphLaunch(hipGraphExec_t instance, hipStream_t stream) {
  REQUIRE(is_a(GRAPH, instance), hipErrorInvalidValue);
  for (const struct command *command = ((struct graph *)instance)->first; command;
       command = command->next)
    TRY(submit(stream, command->run, command->data, command->bytes));
  return hipSuccess;
}

HIP_API hipGraphDestroy(hipGraph_t handle) {
  HOLD(LOCK_STREAMS);
  REQUIRE(is_a(GRAPH, handle), hipErrorInvalidValue);
  struct graph *graph = (struct graph *)handle;
  --graph->references;
  if (graph->references)
    return hipSuccess;
  while (graph->first) {
    struct command *command = graph->first;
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
