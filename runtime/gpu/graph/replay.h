// Records the launch of a graph, node by node.
#pragma once

#include "gpu/graph/instances.h"

struct replay {
  struct api *api;
  const struct call_site *site;
  void *stream;
  struct instance *instance; // Locked. NULL if the nodes are not followed.
  struct launch whole;       // In that case.
  struct launch *launches;   // Else one for each kernel and unknown node.
  size_t launch_count, room;
  bool has_memory_nodes;
  int error_before;
};

void replay_begin(struct replay *replay, struct api *api, const struct call_site *site,
                  void *handle, void *stream);

// After the driver refused the launch: if it had clones, takes them out and returns true.
bool replay_falls_back(struct replay *replay);

void replay_end(struct replay *replay, int error);
