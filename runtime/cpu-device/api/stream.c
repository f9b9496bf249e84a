// The HIP calls that make streams, give them work and wait for them.
#include "api/stream.h"
#include "graph/capture.h"
#include "settings.h"

#include <pthread.h>
#include <sched.h>

static struct stream *null_streams[MAX_DEVICES];
static _Thread_local struct stream *thread_streams[MAX_DEVICES];
static pthread_key_t thread_end;

static struct stream *new_stream(int device, bool is_blocking) {
  static uint64_t ids;
  struct stream *stream = own_alloc(sizeof *stream);
  stream->handle.tag = STREAM;
  stream->id = ++ids;
  stream->queue = (struct queue){.device = device, .is_blocking = is_blocking};
  return stream;
}

static void free_stream(struct queue *queue) {
  own_free((char *)queue - offsetof(struct stream, queue), sizeof(struct stream));
}

// Its pending work goes on.
static void destroy_stream(struct stream *stream) {
  abandon_capture(stream);
  stream->handle.tag = 0;
  if (stream->queue.pending)
    stream->queue.when_idle = free_stream;
  else
    free_stream(&stream->queue);
}

static void destroy_thread_streams(UNUSED void *value) {
  HOLD(LOCK_STREAMS);
  for (int device = 0; device < MAX_DEVICES; ++device) {
    if (thread_streams[device])
      destroy_stream(thread_streams[device]);
    thread_streams[device] = NULL;
  }
}

__attribute__((constructor)) static void watch_for_thread_ends(void) {
  pthread_key_create(&thread_end, destroy_thread_streams);
}

static struct stream *null_stream(int device) {
  struct stream **stream = &null_streams[device];
  if (!*stream) {
    *stream = new_stream(device, true);
    (*stream)->queue.is_null = true;
  }
  return *stream;
}

static struct stream *thread_stream(void) {
  struct stream **stream = &thread_streams[current_device()];
  if (!*stream) {
    *stream = new_stream(current_device(), true);
    pthread_setspecific(thread_end, thread_streams);
  }
  return *stream;
}

// The null stream, hipStreamLegacy and hipStreamPerThread.
static bool is_default(hipStream_t handle) {
  return (uintptr_t)handle <= (uintptr_t)hipStreamPerThread;
}

hipError_t require_stream(hipStream_t handle) {
  REQUIRE(is_default(handle) || is_a(STREAM, handle), hipErrorContextIsDestroyed);
  return hipSuccess;
}

hipError_t find_stream(struct stream **stream, hipStream_t handle) {
  TRY(require_stream(handle));
  if (handle == hipStreamPerThread)
    *stream = thread_stream();
  else
    *stream = is_default(handle) ? null_stream(current_device()) : (struct stream *)handle;
  return hipSuccess;
}

static hipError_t find_stream_for(struct stream **stream, hipStream_t handle,
                                  const struct action *action) {
  hipError_t status = find_stream(stream, handle);
  if (status != hipSuccess)
    free_action(action);
  return status;
}

hipError_t submit(hipStream_t handle, const struct action *action,
                  const hipGraphNodeParams *request) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream_for(&stream, handle, action));
  if (stream->capture)
    return capture_action(stream, action, request);
  struct command *command = new_command(action);
  if (action->reads_early)
    stage_source(&command->action);
  enqueue(&stream->queue, command);
  if (action->kind == ACTION_KERNEL)
    limit_backlog(&stream->queue);
  return hipSuccess;
}

static void enqueue_and_wait(struct stream *stream, const struct action *action) {
  struct command *command = hold_command(new_command(action));
  enqueue(&stream->queue, command);
  wait_for_command(command);
  drop_command(command);
}

hipError_t submit_and_wait(hipStream_t handle, const struct action *action,
                           const hipGraphNodeParams *request) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream_for(&stream, handle, action));
  if (stream->capture)
    return capture_action(stream, action, request);
  enqueue_and_wait(stream, action);
  return hipSuccess;
}

void synchronize_device(int device) {
  HOLD(LOCK_STREAMS);
  wait_for_device(device);
}

void synchronize_null_stream(int device) {
  HOLD(LOCK_STREAMS);
  enqueue_and_wait(null_stream(device), &(struct action){.kind = ACTION_NONE});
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
  HOLD(LOCK_STREAMS);
  struct stream *stream = new_stream(current_device(), flags != hipStreamNonBlocking);
  stream->priority = (priority > 0) - (priority < 0);
  *created = (hipStream_t)stream;
  return hipSuccess;
}

HIP_API hipStreamCreateWithFlags(hipStream_t *created, unsigned flags) {
  return hipStreamCreateWithPriority(created, flags, 0);
}

HIP_API hipStreamCreate(hipStream_t *created) {
  return hipStreamCreateWithPriority(created, 0, 0);
}

HIP_API hipStreamDestroy(hipStream_t handle) {
  HOLD(LOCK_STREAMS);
  REQUIRE(!is_default(handle), hipErrorInvalidHandle);
  TRY(require_stream(handle));
  destroy_stream((struct stream *)handle);
  return hipSuccess;
}

// The null stream's work includes that of the blocking streams, but not the other way round.
HIP_API hipStreamSynchronize(hipStream_t handle) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  TRY(require_waitable(stream));
  if (stream->queue.is_null)
    enqueue_and_wait(stream, &(struct action){.kind = ACTION_NONE});
  else if (stream->queue.last)
    wait_for_command(stream->queue.last);
  return hipSuccess;
}

static hipError_t query_stream(hipStream_t handle) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  TRY(require_waitable(stream));
  bool is_busy = stream->queue.is_null ? has_work_ahead(&stream->queue) : stream->queue.pending;
  return is_busy ? hipErrorNotReady : hipSuccess;
}

// A thread that asks in a loop should leave its core to the device.
HIP_API hipStreamQuery(hipStream_t handle) {
  hipError_t status = query_stream(handle);
  if (status == hipErrorNotReady)
    sched_yield();
  return status;
}

HIP_API hipStreamGetFlags(hipStream_t handle, unsigned *flags) {
  TRY(require_stream(handle));
  bool is_blocking = is_default(handle) || ((struct stream *)handle)->queue.is_blocking;
  return ANSWER(flags, is_blocking ? 0 : hipStreamNonBlocking);
}

HIP_API hipStreamGetPriority(hipStream_t handle, int *priority) {
  TRY(require_stream(handle));
  return ANSWER(priority, is_default(handle) ? 0 : ((struct stream *)handle)->priority);
}

EXPORT int hipGetStreamDeviceId(hipStream_t handle) {
  if (is_default(handle))
    return current_device();
  return is_a(STREAM, handle) ? ((struct stream *)handle)->queue.device : -1;
}

HIP_API hipStreamGetDevice(hipStream_t stream, int *device) {
  TRY(require_stream(stream));
  return ANSWER(device, hipGetStreamDeviceId(stream));
}

static hipError_t submit_host_call(hipStream_t stream, struct host_call call) {
  hipGraphNodeParams request = {hipGraphNodeTypeHost, .host = {call.function, call.argument}};
  return submit(stream, &(struct action){ACTION_HOST_CALL, .call = call}, &request);
}

HIP_API hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *argument) {
  REQUIRE(function, hipErrorInvalidValue);
  return submit_host_call(stream, (struct host_call){.function = function, .argument = argument});
}

HIP_API hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *argument,
                             unsigned flags) {
  REQUIRE(callback && !flags, hipErrorInvalidValue);
  return submit_host_call(stream, (struct host_call){NULL, callback, stream, argument});
}
