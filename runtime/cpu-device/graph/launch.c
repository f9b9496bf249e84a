// Launches an instance of a graph: each node becomes a command, with a copy of its parameters.
#include "api/memory.h"
#include "graph/capture.h"
#include "queue/timing.h"

static struct command *held_marker(void) {
  return hold_command(new_command(&(struct action){.kind = ACTION_NONE}));
}

static struct command *enqueue_graph(const struct graph *graph, struct stream *stream,
                                     struct command *start);

// Events and allocations take effect now, as if their calls were made in the graph's order.
static void apply_now(const struct node *node, struct stream *stream, struct command *command) {
  const hipGraphNodeParams *params = &node->content.params;
  if (params->type == hipGraphNodeTypeEventRecord && is_a(EVENT, params->eventRecord))
    set_record((struct event *)params->eventRecord, stream, command);
  else if (params->type == hipGraphNodeTypeWaitEvent && is_a(EVENT, params->eventWait))
    follow(command, ((struct event *)params->eventWait)->record);
  else if (params->type == hipGraphNodeTypeMemAlloc)
    allocate_held_block(node->content.block);
  else if (params->type == hipGraphNodeTypeMemFree)
    free_held_block(node->content.block, NULL);
}

static void enqueue_node(struct node *node, struct stream *stream, struct command *start) {
  struct action action =
      node->is_disabled ? (struct action){.kind = ACTION_NONE} : copy_action(&node->content.action);
  action.times = node->times;
  node->times = NULL;
  struct command *command = hold_command(new_command(&action));
  if (!node->dependencies.count)
    follow(command, start);
  for (size_t i = 0; i < node->dependencies.count; ++i)
    follow(command, node->dependencies.items[i]->command);
  apply_now(node, stream, command);
  enqueue_beside(&stream->queue, command);
  node->command = command;
  if (node->content.child) {
    struct command *end = enqueue_graph(node->content.child, stream, command);
    enqueue_beside(&stream->queue, end);
    drop_command(command);
    node->command = end;
  }
}

// Returns a held command that follows all nodes, for the caller to enqueue.
static struct command *enqueue_graph(const struct graph *graph, struct stream *stream,
                                     struct command *start) {
  for (size_t i = 0; i < graph->nodes.count; ++i)
    enqueue_node(graph->nodes.items[i], stream, start);
  struct command *end = held_marker();
  follow(end, start);
  for (size_t i = 0; i < graph->nodes.count; ++i) {
    const struct node *node = graph->nodes.items[i];
    if (!node->dependents.count)
      follow(end, node->command);
    drop_command(node->command);
  }
  return end;
}

// The instance may be destroyed before its launch has ended.
static void hold_blocks_until_now(const struct graph *instance, struct stream *stream) {
  for (size_t i = 0; i < instance->nodes.count; ++i) {
    struct block *block = instance->nodes.items[i]->content.block;
    if (!block)
      continue;
    hold_block(block);
    enqueue(&stream->queue, new_command(&(struct action){ACTION_DROP_BLOCK, .block = block}));
  }
}

static bool has_unfreed_allocation(const struct graph *instance) {
  for (size_t i = 0; i < instance->nodes.count; ++i) {
    const hipGraphNodeParams *params = &instance->nodes.items[i]->content.params;
    if (params->type == hipGraphNodeTypeMemAlloc && block_at(params->alloc.dptr).is_allocated)
      return true;
  }
  return false;
}

static struct node *find_copy_at_any_depth(const struct graph *graph, const void *original) {
  struct node *found = find_copy(graph, original);
  for (size_t i = 0; !found && i < graph->nodes.count; ++i)
    if (graph->nodes.items[i]->content.child)
      found = find_copy_at_any_depth(graph->nodes.items[i]->content.child, original);
  return found;
}

static void mark_timed_nodes(const struct graph *instance, const struct timed_nodes *timed) {
  for (size_t i = 0; i < timed->count; ++i) {
    struct node *node = find_copy_at_any_depth(instance, timed->items[i].node);
    if (node)
      node->times = timed->items[i].times;
  }
}

HIP_API hipGraphLaunch(hipGraphExec_t instance_handle, hipStream_t stream_handle) {
  __attribute__((cleanup(free_timed_nodes))) struct timed_nodes timed = take_timed_nodes();
  HOLD(LOCK_STREAMS);
  struct graph *instance;
  struct stream *stream;
  TRY(find_instance(&instance, instance_handle));
  TRY(find_stream(&stream, stream_handle));
  if (stream->capture) {
    hipGraphNodeParams child = {hipGraphNodeTypeGraph, .graph = (hipGraph_t)instance};
    return capture_action(stream, &(struct action){.kind = ACTION_NONE}, &child);
  }
  REQUIRE(instance->flags & hipGraphInstantiateFlagAutoFreeOnLaunch ||
              !has_unfreed_allocation(instance),
          hipErrorInvalidValue);
  mark_timed_nodes(instance, &timed);
  struct command *start = held_marker();
  enqueue(&stream->queue, start);
  struct command *end = enqueue_graph(instance, stream, start);
  enqueue(&stream->queue, end);
  drop_command(start);
  drop_command(end);
  hold_blocks_until_now(instance, stream);
  limit_backlog(&stream->queue);
  return hipSuccess;
}
