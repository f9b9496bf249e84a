// What a command of a stream, or a node of a graph, does.
#pragma once

#include "api/hip.h"
#include "execute/launch.h"

struct box {
  char *start;
  size_t pitch, slice_pitch;
};

static inline char *row_at(struct box place, size_t y, size_t z) {
  return place.start + z * place.slice_pitch + y * place.pitch;
}

struct transfer {
  hipExtent extent; // The width is in bytes.
  struct box to, from;
  uint32_t pattern, pattern_bytes; // 0 bytes in a copy.
};

struct host_call {
  hipHostFn_t function;
  hipStreamCallback_t callback; // If there is no function.
  hipStream_t stream;
  void *argument;
};

enum action_kind {
  ACTION_NONE,
  ACTION_KERNEL,
  ACTION_TRANSFER,
  ACTION_HOST_CALL,
  ACTION_DROP_BLOCK
};

struct action {
  enum action_kind kind;
  bool reads_early; // A copy that, unless it is captured, reads its source when it is submitted.
  union {
    struct launch launch;
    struct transfer transfer;
    struct host_call call;
    struct block *block;
  };
  // A kernel's arguments or a copy's staged source. The action owns it.
  void *data;
  size_t data_bytes;
  volatile uint64_t *times; // See timing.c.
};

// `progress` starts at 0, and rises as a kernel's groups start.
void run_action(const struct action *action, _Atomic uint64_t *progress);

// For a copy of one row.
void stage_source(struct action *copy);
// Not for a staged copy.
struct action copy_action(const struct action *action);
void free_action(const struct action *action);
