// The HIP calls that record events and wait for them.
#include "api/stream.h"
#include "graph/capture.h"

#include <sched.h>

static hipError_t find_event(struct event **event, hipEvent_t handle) {
  REQUIRE(is_a(EVENT, handle), hipErrorInvalidHandle);
  *event = (struct event *)handle;
  return hipSuccess;
}

// The stream in which the event was last recorded, or NULL if there is none any more.
static struct stream *stream_of(const struct event *event) {
  return is_a(STREAM, event->stream) && event->stream->id == event->stream_id ? event->stream
                                                                              : NULL;
}

static bool is_pending(const struct event *event) {
  return event->record && !event->record->has_ended;
}

HIP_API hipEventCreateWithFlags(hipEvent_t *created, unsigned flags) {
  REQUIRE(created, hipErrorInvalidValue);
  struct event *event = own_alloc(sizeof *event);
  *event = (struct event){.handle.tag = EVENT, .flags = flags, .device = current_device()};
  *created = (hipEvent_t)event;
  return hipSuccess;
}

HIP_API hipEventCreate(hipEvent_t *created) {
  return hipEventCreateWithFlags(created, 0);
}

HIP_API hipEventDestroy(hipEvent_t handle) {
  HOLD(LOCK_STREAMS);
  struct event *event;
  TRY(find_event(&event, handle));
  drop_command(event->record);
  clear_list(&event->tips);
  own_free(event, sizeof *event);
  return hipSuccess;
}

void set_record(struct event *event, struct stream *stream, struct command *record) {
  drop_command(event->record);
  event->record = hold_command(record);
  event->stream = stream;
  event->stream_id = stream->id;
  event->capture_id = 0;
}

HIP_API hipEventRecord(hipEvent_t event_handle, hipStream_t stream_handle) {
  HOLD(LOCK_STREAMS);
  struct event *event;
  struct stream *stream;
  TRY(find_event(&event, event_handle));
  TRY(find_stream(&stream, stream_handle));
  if (stream->capture)
    return capture_record(stream, event);
  REQUIRE(event->device == stream->queue.device, hipErrorInvalidHandle);
  struct command *record = new_command(&(struct action){.kind = ACTION_NONE});
  set_record(event, stream, record);
  enqueue(&stream->queue, record);
  return hipSuccess;
}

HIP_API hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, UNUSED unsigned flags) {
  return hipEventRecord(event, stream);
}

// As in ROCm, an event cannot be used while its stream is captured, even if it was recorded before.
static hipError_t find_settled_event(struct event **event, hipEvent_t handle) {
  TRY(find_event(event, handle));
  struct stream *stream = stream_of(*event);
  if (!stream || !stream->capture)
    return hipSuccess;
  invalidate(stream->capture);
  return noted(hipErrorCapturedEvent);
}

static hipError_t query_event(hipEvent_t handle) {
  HOLD(LOCK_STREAMS);
  struct event *event;
  TRY(find_settled_event(&event, handle));
  return is_pending(event) ? hipErrorNotReady : hipSuccess;
}

// A thread that asks in a loop should leave its core to the device.
HIP_API hipEventQuery(hipEvent_t handle) {
  hipError_t status = query_event(handle);
  if (status == hipErrorNotReady)
    sched_yield();
  return status;
}

HIP_API hipEventSynchronize(hipEvent_t handle) {
  HOLD(LOCK_STREAMS);
  struct event *event;
  TRY(find_settled_event(&event, handle));
  if (stream_of(event))
    TRY(require_waitable(event->stream));
  if (is_pending(event))
    wait_for_command(event->record);
  return hipSuccess;
}

HIP_API hipEventElapsedTime(float *milliseconds, hipEvent_t first, hipEvent_t last) {
  HOLD(LOCK_STREAMS);
  struct event *start, *stop;
  TRY(find_event(&start, first));
  TRY(find_event(&stop, last));
  bool is_timed = !((start->flags | stop->flags) & hipEventDisableTiming);
  REQUIRE(is_timed && start->record && stop->record && start->device == stop->device,
          hipErrorInvalidHandle);
  if (is_pending(start) || is_pending(stop))
    return hipErrorNotReady;
  int64_t elapsed_ns = stop->record->end_ns - start->record->end_ns;
  return ANSWER(milliseconds, (double)elapsed_ns / NS_PER_MS);
}

HIP_API hipStreamWaitEvent(hipStream_t stream_handle, hipEvent_t event_handle,
                           UNUSED unsigned flags) {
  HOLD(LOCK_STREAMS);
  struct event *event;
  struct stream *stream;
  TRY(find_event(&event, event_handle));
  TRY(find_stream(&stream, stream_handle));
  const struct stream *source = stream_of(event);
  if (source && source->capture)
    return capture_wait(stream, event, source->capture);
  if (is_pending(event)) {
    struct command *wait = new_command(&(struct action){.kind = ACTION_NONE});
    follow(wait, event->record);
    enqueue(&stream->queue, wait);
  }
  return hipSuccess;
}
