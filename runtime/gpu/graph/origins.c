// Keeps notes on nodes, by their handles, until the nodes are destroyed.
#include "gpu/graph/origins.h"

#include "base/hash_table.h"
#include "gpu/common/gpu_lock.h"

#include <string.h>

// The values are copies of `bytes` bytes. gpu_lock guards them.
struct notes {
  struct hash_table by_node;
  size_t bytes;
};
static struct notes transfers = {.bytes = sizeof(struct transfer)};
static struct notes stacks = {.bytes = sizeof(struct stack)};

// A NULL value removes the note.
static void put(struct notes *notes, const void *node, const void *value) {
  if (!node)
    return;
  guarded_lock(&gpu_lock);
  internal_free(hash_table_get(&notes->by_node, (uintptr_t)node), notes->bytes);
  hash_table_remove(&notes->by_node, (uintptr_t)node);
  void *copy = value ? internal_alloc(notes->bytes) : NULL;
  if (copy && hash_table_put(&notes->by_node, (uintptr_t)node, copy))
    memcpy(copy, value, notes->bytes);
  else
    internal_free(copy, notes->bytes);
  guarded_unlock(&gpu_lock);
}

static bool get(const struct notes *notes, const void *node, void *value) {
  guarded_lock(&gpu_lock);
  const void *found = hash_table_get(&notes->by_node, (uintptr_t)node);
  if (found)
    memcpy(value, found, notes->bytes);
  guarded_unlock(&gpu_lock);
  return found;
}

void origin_note_transfer(const void *node, struct transfer transfer) {
  put(&transfers, node, &transfer);
}

void origin_note_allocation(const void *node, const struct call_site *site) {
  struct stack stack;
  unwind(site, &stack);
  put(&stacks, node, &stack);
}

void origin_forget(const void *node) {
  put(&transfers, node, NULL);
  put(&stacks, node, NULL);
}

bool origin_transfer(const void *node, struct transfer *transfer) {
  return get(&transfers, node, transfer);
}

bool origin_stack(const void *node, struct stack *stack) {
  return get(&stacks, node, stack);
}

void origin_capture_transfer(struct api *api, void *stream, struct transfer transfer) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  const struct graph_calls *calls = graph_calls(api);
  if (calls && calls->is_hip)
    origin_note_transfer(last_captured_node(calls, stream), transfer);
  own_calls_end(&own);
}

void origin_capture_allocation(struct api *api, void *stream, const struct call_site *site) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  const struct graph_calls *calls = graph_calls(api);
  if (calls)
    origin_note_allocation(last_captured_node(calls, stream), site);
  own_calls_end(&own);
}

static void follow(const struct graph_calls *calls, void *graph, void *clone) {
  struct array nodes = {0};
  size_t count = clone && graph_nodes(calls, graph, &nodes) ? nodes.count : 0;
  for (size_t i = 0; i < count; i++) {
    void *node = ((void **)nodes.items)[i], *child = node_child(calls, node), *copy;
    struct transfer transfer;
    if (origin_transfer(node, &transfer) && !calls->find_in_clone(&copy, node, clone))
      origin_note_transfer(copy, transfer);
    if (child && !calls->find_in_clone(&copy, node, clone))
      follow(calls, child, node_child(calls, copy));
  }
  array_release(&nodes);
}

void origins_follow_clone(struct api *api, void *graph, void *clone) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  const struct graph_calls *calls = graph_calls(api);
  if (calls)
    follow(calls, graph, clone);
  own_calls_end(&own);
}

void origins_follow_child(struct api *api, void *graph, void *node) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  const struct graph_calls *calls = graph_calls(api);
  if (calls)
    follow(calls, graph, node_child(calls, node));
  own_calls_end(&own);
}
