// The HIP calls that make graphs, change their shape and describe it.
#include "graph/graph.h"

HIP_API hipGraphCreate(hipGraph_t *created, unsigned flags) {
  REQUIRE(!flags, hipErrorInvalidValue);
  return ANSWER(created, (hipGraph_t)new_graph());
}

HIP_API hipGraphDestroy(hipGraph_t handle) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  TRY(find_graph(&graph, handle));
  REQUIRE(!graph->is_child && !graph->is_being_captured, hipErrorIllegalState);
  free_graph(graph);
  return hipSuccess;
}

HIP_API hipGraphClone(hipGraph_t *created, hipGraph_t handle) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  REQUIRE(created, hipErrorInvalidValue);
  TRY(find_graph(&graph, handle));
  REQUIRE(!has_memory_nodes(graph), hipErrorNotSupported);
  *created = (hipGraph_t)clone_graph(graph);
  return noted(*created ? hipSuccess : hipErrorInvalidValue);
}

HIP_API hipGraphNodeFindInClone(hipGraphNode_t *found, hipGraphNode_t original, hipGraph_t handle) {
  HOLD(LOCK_STREAMS);
  struct graph *clone;
  TRY(find_graph(&clone, handle));
  struct node *copy = find_copy(clone, original);
  REQUIRE(copy, hipErrorInvalidValue);
  return ANSWER(found, (hipGraphNode_t)copy);
}

// The streams and events of a capture point to its nodes, so those must stay.
HIP_API hipGraphDestroyNode(hipGraphNode_t handle) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_node(&node, handle));
  REQUIRE(!node->content.block, hipErrorNotSupported);
  REQUIRE(!node->graph->is_being_captured, hipErrorIllegalState);
  remove_node(node);
  return hipSuccess;
}

static hipError_t check_edges(hipGraph_t handle, const hipGraphNode_t *from,
                              const hipGraphNode_t *to, size_t count) {
  struct graph *graph;
  TRY(find_graph(&graph, handle));
  REQUIRE(!count || (from && to), hipErrorInvalidValue);
  for (size_t i = 0; i < count; ++i)
    TRY(find_nodes(&(struct node_list){0}, graph, (hipGraphNode_t[]){from[i], to[i]}, 2));
  return hipSuccess;
}

HIP_API hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                const hipGraphNode_t *to, size_t count) {
  HOLD(LOCK_STREAMS);
  TRY(check_edges(graph, from, to, count));
  for (size_t i = 0; i < count; ++i) {
    struct node *earlier = (struct node *)from[i], *later = (struct node *)to[i];
    REQUIRE(!has_node(&earlier->dependents, later), hipErrorInvalidValue);
    add_edge(earlier, later);
  }
  return hipSuccess;
}

HIP_API hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
                                   const hipGraphNode_t *to, size_t count) {
  HOLD(LOCK_STREAMS);
  TRY(check_edges(graph, from, to, count));
  for (size_t i = 0; i < count; ++i)
    REQUIRE(remove_edge((struct node *)from[i], (struct node *)to[i]), hipErrorInvalidValue);
  return hipSuccess;
}

// Without an array, gives the length. Otherwise `count` is the array's room, and then what was
// stored; the room that is left over is cleared.
static hipError_t give_list(const struct node_list *list, hipGraphNode_t *array, size_t *count) {
  REQUIRE(count, hipErrorInvalidValue);
  for (size_t i = 0; array && i < *count; ++i)
    array[i] = i < list->count ? (hipGraphNode_t)list->items[i] : NULL;
  *count = array ? smaller(*count, list->count) : list->count;
  return hipSuccess;
}

#define TEMPORARY __attribute__((cleanup(clear_list)))

HIP_API hipGraphGetNodes(hipGraph_t handle, hipGraphNode_t *nodes, size_t *count) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  TEMPORARY struct node_list sorted = {0};
  TRY(find_graph(&graph, handle));
  REQUIRE(sort_nodes(graph, &sorted), hipErrorInvalidValue);
  return give_list(&sorted, nodes, count);
}

HIP_API hipGraphGetRootNodes(hipGraph_t handle, hipGraphNode_t *nodes, size_t *count) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  TEMPORARY struct node_list roots = {0};
  TRY(find_graph(&graph, handle));
  for (size_t i = 0; i < graph->nodes.count; ++i)
    if (!graph->nodes.items[i]->dependencies.count)
      append_node(&roots, graph->nodes.items[i]);
  return give_list(&roots, nodes, count);
}

HIP_API hipGraphGetEdges(hipGraph_t handle, hipGraphNode_t *from, hipGraphNode_t *to,
                         size_t *count) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  TEMPORARY struct node_list starts = {0};
  TEMPORARY struct node_list ends = {0};
  TRY(find_graph(&graph, handle));
  REQUIRE(count && !from == !to, hipErrorInvalidValue);
  for (size_t i = 0; i < graph->nodes.count; ++i) {
    struct node *node = graph->nodes.items[i];
    for (size_t j = 0; j < node->dependents.count; ++j) {
      append_node(&starts, node);
      append_node(&ends, node->dependents.items[j]);
    }
  }
  size_t room = from ? *count : 0;
  TRY(give_list(&starts, from, &room));
  return give_list(&ends, to, count);
}

HIP_API hipGraphNodeGetDependencies(hipGraphNode_t handle, hipGraphNode_t *nodes, size_t *count) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_node(&node, handle));
  return give_list(&node->dependencies, nodes, count);
}

HIP_API hipGraphNodeGetDependentNodes(hipGraphNode_t handle, hipGraphNode_t *nodes, size_t *count) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_node(&node, handle));
  return give_list(&node->dependents, nodes, count);
}

HIP_API hipGraphNodeGetType(hipGraphNode_t handle, int *type) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_node(&node, handle));
  int first_type = program_hip_version() < HIP_5_3 ? 1 : 0; // HIP 5.2 counts them from 1.
  return ANSWER(type, first_type + node->content.params.type);
}
