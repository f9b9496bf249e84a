// Turns the work that is given to a stream into a graph.
#include "graph/capture.h"

#include <pthread.h>

struct capture {
  struct capture *next;
  uint64_t id;
  struct graph *graph;
  struct stream *origin, *streams;
  pthread_t thread;
  int mode;
  bool is_invalid;
  bool owns_graph; // False if the program gave it.
};

static struct capture *_Atomic captures;
static _Thread_local int thread_mode;

void invalidate(struct capture *capture) {
  capture->is_invalid = true;
}

static bool is_own_and_strict(const struct capture *capture) {
  return capture->mode != hipStreamCaptureModeRelaxed &&
         pthread_equal(capture->thread, pthread_self());
}

// Returns whether there were any.
static bool invalidate_strict_captures(bool heeds_other_threads) {
  bool found = false;
  for (struct capture *capture = captures; capture; capture = capture->next) {
    if (is_own_and_strict(capture) ||
        (heeds_other_threads && capture->mode == hipStreamCaptureModeGlobal)) {
      invalidate(capture);
      found = true;
    }
  }
  return found;
}

hipError_t require_no_capture(hipError_t error) {
  if (!captures)
    return hipSuccess;
  HOLD(LOCK_STREAMS);
  for (struct capture *capture = captures; capture; capture = capture->next)
    invalidate(capture);
  return noted(captures ? error : hipSuccess);
}

hipError_t require_no_strict_capture(void) {
  if (!captures || thread_mode == hipStreamCaptureModeRelaxed)
    return hipSuccess;
  HOLD(LOCK_STREAMS);
  REQUIRE(!invalidate_strict_captures(thread_mode == hipStreamCaptureModeGlobal),
          hipErrorStreamCaptureUnsupported);
  return hipSuccess;
}

hipError_t require_waitable(const struct stream *stream) {
  if (stream->capture) {
    invalidate(stream->capture);
    return noted(hipErrorStreamCaptureUnsupported);
  }
  if (stream->queue.is_null || thread_mode == hipStreamCaptureModeRelaxed)
    return hipSuccess;
  REQUIRE(!invalidate_strict_captures(true), hipErrorStreamCaptureUnsupported);
  return hipSuccess;
}

HIP_API hipThreadExchangeStreamCaptureMode(int *mode) {
  REQUIRE(mode && (unsigned)*mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
  int previous = thread_mode;
  thread_mode = *mode;
  *mode = previous;
  return hipSuccess;
}

static void add_tips(struct node_list *tips, const struct node_list *more) {
  for (size_t i = 0; i < more->count; ++i)
    if (!has_node(tips, more->items[i]))
      append_node(tips, more->items[i]);
}

static void join(struct stream *stream, struct capture *capture) {
  stream->capture = capture;
  stream->next_in_capture = capture->streams;
  capture->streams = stream;
}

static void leave(struct stream *stream) {
  struct stream **link = &stream->capture->streams;
  while (*link != stream)
    link = &(*link)->next_in_capture;
  *link = stream->next_in_capture;
  stream->capture = NULL;
  clear_list(&stream->tips);
}

static void end_capture(struct capture *capture) {
  while (capture->streams)
    leave(capture->streams);
  struct capture *before = NULL;
  for (struct capture *other = captures; other != capture; other = other->next)
    before = other;
  if (before)
    before->next = capture->next;
  else
    captures = capture->next;
  capture->graph->is_being_captured = false;
  if (capture->is_invalid && capture->owns_graph)
    free_graph(capture->graph);
  own_free(capture, sizeof *capture);
}

void abandon_capture(struct stream *stream) {
  struct capture *capture = stream->capture;
  if (!capture)
    return;
  if (capture->origin != stream) {
    leave(stream);
    return;
  }
  invalidate(capture);
  end_capture(capture);
}

hipError_t capture_action(struct stream *stream, const struct action *action,
                          const hipGraphNodeParams *params) {
  if (stream->capture->is_invalid) {
    free_action(action);
    return noted(hipErrorStreamCaptureInvalidated);
  }
  struct content content;
  TRY(make_content(&content, action, params));
  struct node *node = add_node(stream->capture->graph, &content, &stream->tips);
  node->may_dangle = false;
  stream->tips.count = 0;
  append_node(&stream->tips, node);
  return hipSuccess;
}

hipError_t capture_allocation(struct stream *stream, void **address, size_t bytes) {
  hipMemPoolProps pool = {hipMemAllocationTypePinned,
                          .location = {hipMemLocationTypeDevice, stream->queue.device}};
  hipGraphNodeParams params = {hipGraphNodeTypeMemAlloc, .alloc = {pool, .bytesize = bytes}};
  TRY(capture_action(stream, &(struct action){.kind = ACTION_NONE}, &params));
  *address = stream->tips.items[0]->content.params.alloc.dptr;
  return hipSuccess;
}

hipError_t capture_free(struct stream *stream, void *address) {
  hipGraphNodeParams params = {hipGraphNodeTypeMemFree, .free = address};
  return capture_action(stream, &(struct action){.kind = ACTION_NONE}, &params);
}

hipError_t capture_record(struct stream *stream, struct event *event) {
  REQUIRE(!stream->capture->is_invalid, hipErrorStreamCaptureInvalidated);
  event->stream = stream;
  event->stream_id = stream->id;
  event->capture_id = stream->capture->id;
  event->tips.count = 0;
  add_tips(&event->tips, &stream->tips);
  return hipSuccess;
}

hipError_t capture_wait(struct stream *stream, const struct event *event, struct capture *capture) {
  REQUIRE(event->capture_id == capture->id, hipErrorStreamCaptureIsolation);
  REQUIRE(!stream->queue.is_null, hipErrorInvalidHandle);
  if (!stream->capture)
    join(stream, capture);
  REQUIRE(stream->capture == capture, hipErrorStreamCaptureMerge);
  add_tips(&stream->tips, &event->tips);
  return hipSuccess;
}

// `graph` may be NULL.
static hipError_t begin_capture(struct stream *stream, struct graph *graph, int mode) {
  static uint64_t ids;
  REQUIRE(!stream->queue.is_null, hipErrorStreamCaptureUnsupported);
  REQUIRE((unsigned)mode <= hipStreamCaptureModeRelaxed, hipErrorInvalidValue);
  REQUIRE(!stream->capture && !(graph && graph->is_being_captured), hipErrorIllegalState);
  struct capture *capture = own_alloc(sizeof *capture);
  *capture = (struct capture){.next = captures,
                              .id = ++ids,
                              .graph = graph ? graph : new_graph(),
                              .origin = stream,
                              .thread = pthread_self(),
                              .mode = mode,
                              .owns_graph = !graph};
  capture->graph->is_being_captured = true;
  captures = capture;
  join(stream, capture);
  return hipSuccess;
}

HIP_API hipStreamBeginCapture(hipStream_t handle, int mode) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  return begin_capture(stream, NULL, mode);
}

HIP_API hipStreamBeginCaptureToGraph(hipStream_t handle, hipGraph_t graph_handle,
                                     const hipGraphNode_t *dependencies, const void *edge_data,
                                     size_t count, int mode) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  struct graph *graph;
  struct node_list tips;
  REQUIRE(!edge_data, hipErrorNotSupported);
  TRY(find_graph(&graph, graph_handle));
  TRY(find_nodes(&tips, graph, dependencies, count));
  TRY(find_stream(&stream, handle));
  TRY(begin_capture(stream, graph, mode));
  for (size_t i = 0; i < graph->nodes.count; ++i)
    graph->nodes.items[i]->may_dangle = true;
  add_tips(&stream->tips, &tips);
  return hipSuccess;
}

static bool is_joined(const struct capture *capture) {
  for (size_t i = 0; i < capture->graph->nodes.count; ++i) {
    const struct node *node = capture->graph->nodes.items[i];
    if (!node->dependents.count && !node->may_dangle && !has_node(&capture->origin->tips, node))
      return false;
  }
  return true;
}

HIP_API hipStreamEndCapture(hipStream_t handle, hipGraph_t *captured) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  REQUIRE(captured, hipErrorInvalidValue);
  TRY(find_stream(&stream, handle));
  struct capture *capture = stream->capture;
  REQUIRE(capture, hipErrorIllegalState);
  REQUIRE(capture->origin == stream, hipErrorStreamCaptureUnmatched);
  REQUIRE(capture->mode == hipStreamCaptureModeRelaxed || is_own_and_strict(capture),
          hipErrorStreamCaptureWrongThread);
  hipError_t status = capture->is_invalid ? hipErrorStreamCaptureInvalidated : hipSuccess;
  if (status == hipSuccess && !is_joined(capture)) {
    status = hipErrorStreamCaptureUnjoined;
    invalidate(capture);
  }
  *captured = capture->is_invalid ? NULL : (hipGraph_t)capture->graph;
  end_capture(capture);
  return noted(status);
}

static bool is_capturing_a_blocking_stream(void) {
  for (const struct capture *capture = captures; capture; capture = capture->next)
    for (const struct stream *stream = capture->streams; stream; stream = stream->next_in_capture)
      if (stream->queue.is_blocking && !capture->is_invalid)
        return true;
  return false;
}

HIP_API hipStreamGetCaptureInfo_v2(hipStream_t handle, int *status, unsigned long long *id,
                                   hipGraph_t *graph, const hipGraphNode_t **tips,
                                   size_t *tip_count) {
  REQUIRE(status, hipErrorInvalidValue);
  TRY(require_stream(handle));
  if (!captures)
    return ANSWER(status, hipStreamCaptureStatusNone);
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  TRY(find_stream(&stream, handle));
  REQUIRE(!stream->queue.is_null || !is_capturing_a_blocking_stream(),
          hipErrorStreamCaptureImplicit);
  const struct capture *capture = stream->capture;
  if (!capture || capture->is_invalid)
    return ANSWER(status, capture ? hipStreamCaptureStatusInvalidated : hipStreamCaptureStatusNone);
  if (id)
    *id = capture->id;
  if (graph)
    *graph = (hipGraph_t)capture->graph;
  if (tips)
    *tips = (hipGraphNode_t *)stream->tips.items;
  if (tip_count)
    *tip_count = stream->tips.count;
  return ANSWER(status, hipStreamCaptureStatusActive);
}

HIP_API hipStreamGetCaptureInfo(hipStream_t stream, int *status, unsigned long long *id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL, NULL);
}

HIP_API hipStreamIsCapturing(hipStream_t stream, int *status) {
  return hipStreamGetCaptureInfo(stream, status, NULL);
}

HIP_API hipStreamUpdateCaptureDependencies(hipStream_t handle, hipGraphNode_t *dependencies,
                                           size_t count, unsigned flags) {
  HOLD(LOCK_STREAMS);
  struct stream *stream;
  struct node_list tips;
  TRY(find_stream(&stream, handle));
  REQUIRE(stream->capture, hipErrorIllegalState);
  REQUIRE(flags <= hipStreamSetCaptureDependencies, hipErrorInvalidValue);
  TRY(find_nodes(&tips, stream->capture->graph, dependencies, count));
  if (flags == hipStreamSetCaptureDependencies) {
    for (size_t i = 0; i < stream->tips.count; ++i)
      stream->tips.items[i]->may_dangle = true;
    stream->tips.count = 0;
  }
  add_tips(&stream->tips, &tips);
  return hipSuccess;
}
