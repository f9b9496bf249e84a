// Streams and events.
#pragma once

#include "graph/graph.h"
#include "queue/queue.h"

struct stream {
  struct handle handle;
  struct queue queue;
  uint64_t id; // Tells it from a later stream at the same address.
  int priority;
  struct capture *capture;
  struct stream *next_in_capture;
  struct node_list tips; // What the next captured node will depend on.
};

struct event {
  struct handle handle;
  unsigned flags;
  int device;
  struct command *record; // The last one that was not captured.
  struct stream *stream;  // Of the last record. It may have been destroyed.
  uint64_t stream_id;
  uint64_t capture_id; // 0 unless the last record was captured.
  struct node_list tips;
};

// The caller of these two holds LOCK_STREAMS.
hipError_t find_stream(struct stream **stream, hipStream_t handle);
void set_record(struct event *event, struct stream *stream, struct command *record);

hipError_t require_stream(hipStream_t stream);
void synchronize_device(int device);
void synchronize_null_stream(int device);

// These take over the action's data. In a capture they add a node, which `request` describes.
hipError_t submit(hipStream_t stream, const struct action *action,
                  const hipGraphNodeParams *request);
hipError_t submit_and_wait(hipStream_t stream, const struct action *action,
                           const hipGraphNodeParams *request);
