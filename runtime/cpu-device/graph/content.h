// What a node does: its parameters as HIP describes them, and all that they come to.
#pragma once

#include "graph/graph_abi.h"
#include "queue/action.h"

// It owns all that it points to.
struct content {
  hipGraphNodeParams params;
  struct action action;
  struct graph *child;
  struct block *block; // Of an allocation or a free node.
  void *arrays;        // That `params` points to.
  size_t arrays_bytes;
};

// Checks the parameters of a kernel, copy, set or host node. Call it without LOCK_STREAMS.
hipError_t prepare_action(struct action *action, const hipGraphNodeParams *params);

// The caller of the rest holds LOCK_STREAMS. This takes over the action's data, also if it fails.
hipError_t make_content(struct content *content, const struct action *action,
                        const hipGraphNodeParams *params);
// Fails if a child graph has a cycle.
bool copy_content(struct content *copy, const struct content *content);
void free_content(const struct content *content);
