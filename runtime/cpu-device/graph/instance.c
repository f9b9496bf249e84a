// The HIP calls that instantiate graphs and update the instances.
#include "api/stream.h"

// An allocation node has one address, so its graph can have only one instance.
static hipError_t instantiate(hipGraphExec_t *created, hipGraph_t handle,
                              unsigned long long flags) {
  HOLD(LOCK_STREAMS);
  struct graph *graph;
  REQUIRE(created, hipErrorInvalidValue);
  TRY(find_graph(&graph, handle));
  REQUIRE(!graph->was_instantiated || !has_memory_nodes(graph), hipErrorNotSupported);
  struct graph *instance = clone_graph(graph);
  REQUIRE(instance, hipErrorInvalidValue);
  graph->was_instantiated = true;
  instance->handle.tag = INSTANCE;
  instance->flags = flags;
  *created = (hipGraphExec_t)instance;
  return hipSuccess;
}

enum {
  COMMON_FLAGS = hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagUseNodePriority
};

HIP_API hipGraphInstantiateWithFlags(hipGraphExec_t *created, hipGraph_t graph,
                                     unsigned long long flags) {
  REQUIRE(!(flags & ~COMMON_FLAGS), hipErrorInvalidValue);
  return instantiate(created, graph, flags);
}

HIP_API hipGraphInstantiate(hipGraphExec_t *created, hipGraph_t graph,
                            UNUSED hipGraphNode_t *culprit, UNUSED char *log,
                            UNUSED size_t log_bytes) {
  return instantiate(created, graph, 0);
}

HIP_API hipGraphInstantiateWithParams(hipGraphExec_t *created, hipGraph_t graph,
                                      hipGraphInstantiateParams *params) {
  enum {
    FLAGS = COMMON_FLAGS | hipGraphInstantiateFlagUpload | hipGraphInstantiateFlagDeviceLaunch
  };
  REQUIRE(params, hipErrorInvalidValue);
  params->errNode_out = NULL;
  params->result_out = hipGraphInstantiateError;
  REQUIRE(!(params->flags & ~FLAGS), hipErrorInvalidValue);
  TRY(instantiate(created, graph, params->flags));
  params->result_out = hipGraphInstantiateSuccess;
  return hipSuccess;
}

HIP_API hipGraphExecGetFlags(hipGraphExec_t handle, unsigned long long *flags) {
  struct graph *instance;
  TRY(find_instance(&instance, handle));
  return ANSWER(flags, instance->flags);
}

// An instance is in the device's memory already.
HIP_API hipGraphUpload(hipGraphExec_t instance, hipStream_t stream) {
  REQUIRE(is_a(INSTANCE, instance), hipErrorInvalidValue);
  return require_stream(stream);
}

// Its pending launches go on: they have copies of all that they need.
HIP_API hipGraphExecDestroy(hipGraphExec_t handle) {
  HOLD(LOCK_STREAMS);
  struct graph *instance;
  TRY(find_instance(&instance, handle));
  free_graph(instance);
  return hipSuccess;
}

static hipError_t find_switchable(struct node **node, hipGraphExec_t instance,
                                  hipGraphNode_t handle) {
  TRY(find_in_instance(node, instance, handle));
  enum action_kind kind = (*node)->content.action.kind;
  REQUIRE(kind == ACTION_KERNEL || kind == ACTION_TRANSFER, hipErrorInvalidValue);
  return hipSuccess;
}

HIP_API hipGraphNodeSetEnabled(hipGraphExec_t instance, hipGraphNode_t handle,
                               unsigned is_enabled) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_switchable(&node, instance, handle));
  node->is_disabled = !is_enabled;
  return hipSuccess;
}

HIP_API hipGraphNodeGetEnabled(hipGraphExec_t instance, hipGraphNode_t handle,
                               unsigned *is_enabled) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_switchable(&node, instance, handle));
  return ANSWER(is_enabled, !node->is_disabled);
}

static int compare_graphs(const struct graph *instance, const struct graph *graph,
                          struct node **culprit);

// The dependencies of `new` have their counterparts in `copy`.
static int compare_nodes(const struct node *old, const struct node *new) {
  const hipGraphNodeParams *before = &old->content.params, *after = &new->content.params;
  if (before->type != after->type)
    return hipGraphExecUpdateErrorNodeTypeChanged;
  if (old->dependencies.count != new->dependencies.count)
    return hipGraphExecUpdateErrorTopologyChanged;
  for (size_t i = 0; i < new->dependencies.count; ++i)
    if (!has_node(&old->dependencies, new->dependencies.items[i]->copy))
      return hipGraphExecUpdateErrorTopologyChanged;
  if (before->type == hipGraphNodeTypeMemcpy &&
      before->memcpy.copyParams.kind != after->memcpy.copyParams.kind)
    return hipGraphExecUpdateErrorParametersChanged;
  struct node *inner_culprit;
  return old->content.child ? compare_graphs(old->content.child, new->content.child, &inner_culprit)
                            : hipGraphExecUpdateSuccess;
}

// Pairs the nodes in their sorted order, and leaves each one's counterpart in its `copy`.
static int compare_graphs(const struct graph *instance, const struct graph *graph,
                          struct node **culprit) {
  struct node_list sorted;
  if (instance->nodes.count != graph->nodes.count || !sort_nodes(graph, &sorted))
    return hipGraphExecUpdateErrorTopologyChanged;
  int result = hipGraphExecUpdateSuccess;
  for (size_t i = 0; i < sorted.count && result == hipGraphExecUpdateSuccess; ++i) {
    sorted.items[i]->copy = instance->nodes.items[i];
    result = compare_nodes(instance->nodes.items[i], sorted.items[i]);
    if (result != hipGraphExecUpdateSuccess)
      *culprit = sorted.items[i];
  }
  clear_list(&sorted);
  return result;
}

static void give_contents_to_counterparts(const struct graph *graph) {
  for (size_t i = 0; i < graph->nodes.count; ++i) {
    const struct node *node = graph->nodes.items[i];
    if (node->content.child) {
      give_contents_to_counterparts(node->content.child);
    } else {
      free_content(&node->copy->content);
      copy_content(&node->copy->content, &node->content);
    }
  }
}

int update_graph(struct graph *instance, const struct graph *graph, struct node **culprit) {
  *culprit = NULL;
  int result = compare_graphs(instance, graph, culprit);
  if (result == hipGraphExecUpdateSuccess)
    give_contents_to_counterparts(graph);
  return result;
}

HIP_API hipGraphExecUpdate(hipGraphExec_t instance_handle, hipGraph_t graph_handle,
                           hipGraphNode_t *culprit, int *result) {
  HOLD(LOCK_STREAMS);
  struct graph *instance, *graph;
  struct node *at_fault;
  REQUIRE(culprit && result, hipErrorInvalidValue);
  TRY(find_instance(&instance, instance_handle));
  TRY(find_graph(&graph, graph_handle));
  *result = update_graph(instance, graph, &at_fault);
  *culprit = (hipGraphNode_t)at_fault;
  return noted(*result == hipGraphExecUpdateSuccess ? hipSuccess : hipErrorGraphExecUpdateFailure);
}
