// The graphs that the program has instantiated, and how it changes them. One that is not here is
// launched as it is, and not measured.
#pragma once

#include "base/hash_table.h"
#include "base/lock.h"
#include "gpu/graph/steps.h"

#include <sys/queue.h>

struct instance {
  struct api *api;
  void *handle;
  int device;
  uint64_t flags;
  struct lock lock; // Held across a launch, and while clones are put in or taken out.
  struct steps *steps;

  // An instance's nodes are named by those of its graph, so that has to outlive it.
  void *graph;
  bool owns_graph;                 // The program has destroyed it.
  struct hash_table steps_by_node; // Their indexes, plus 1.
  LIST_ENTRY(instance) link;
};

struct instance *instance_find(const void *handle);

void instance_add(struct api *api, void *handle, void *graph, uint64_t flags);

// Before an instance is destroyed.
void instance_remove(void *handle);

// Before it is changed in a way that cannot be followed.
void instance_give_up(void *handle);

// Takes the clones out, before the runtime looks at its nodes.
void instance_restore(void *handle);

// Before hipGraphExecUpdate, and after one that succeeded. The first returns true if a refusal may
// leave some nodes changed.
bool instance_updating(void *handle, void *graph);
void instance_updated(void *handle, void *graph);

// Before any call that changes one node; the rest are for after one that succeeded.
void instance_changing(void *handle, const void *node);
void instance_set_params(void *handle, const void *node, enum node_type type, const void *params);
void instance_set_any_params(void *handle, const void *node, const struct node_params *params);
void instance_set_step(void *handle, const void *node, struct step step);
void instance_set_enabled(void *handle, const void *node, bool is_enabled);

// Returns true if an instance still needs the graph. It is then destroyed with the last of them.
bool graph_destroying(struct api *api, void *graph);
void node_destroying(struct api *api, void *node);
