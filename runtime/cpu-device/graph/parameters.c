// The HIP calls that add nodes, and get and set their parameters. Each is a special case of one
// that takes a hipGraphNodeParams.
#include "api/copy.h"
#include "api/memory.h"
#include "graph/graph.h"

static hipError_t find_place(struct graph **graph, struct node_list *dependencies,
                             hipGraph_t handle, const hipGraphNode_t *handles, size_t count) {
  TRY(find_graph(graph, handle));
  return find_nodes(dependencies, *graph, handles, count);
}

HIP_API hipGraphAddNode(hipGraphNode_t *added, hipGraph_t handle, const hipGraphNode_t *handles,
                        size_t count, hipGraphNodeParams *params) {
  REQUIRE(added && params, hipErrorInvalidValue);
  struct action action;
  TRY(prepare_action(&action, params));
  HOLD(LOCK_STREAMS);
  struct content content;
  TRY(make_content(&content, &action, params));
  struct graph *graph;
  struct node_list dependencies;
  hipError_t status = find_place(&graph, &dependencies, handle, handles, count);
  if (status == hipSuccess && content.block && graph->is_child)
    status = hipErrorNotSupported;
  if (status != hipSuccess) {
    free_content(&content);
    return noted(status);
  }
  if (params->type == hipGraphNodeTypeMemAlloc)
    params->alloc.dptr = content.params.alloc.dptr;
  *added = (hipGraphNode_t)add_node(graph, &content, &dependencies);
  return hipSuccess;
}

// Leaves in `content` what is to be freed.
static hipError_t swap_content(struct node *node, struct content *content) {
  REQUIRE(node->content.params.type == content->params.type, hipErrorInvalidValue);
  REQUIRE(!content->block, hipErrorNotSupported);
  if (content->action.kind == ACTION_KERNEL)
    content->action.launch.cooperative = node->content.action.launch.cooperative;
  struct content old = node->content;
  node->content = *content;
  *content = old;
  return hipSuccess;
}

static hipError_t set_in_graph(hipGraphNode_t handle, struct content *content) {
  struct node *node;
  TRY(find_node(&node, handle));
  return swap_content(node, content);
}

// A copy must keep its kind, and a child graph its shape.
static hipError_t set_in_instance(hipGraphExec_t instance, hipGraphNode_t handle,
                                  struct content *content) {
  struct node *node, *culprit;
  TRY(find_in_instance(&node, instance, handle));
  const hipGraphNodeParams *old = &node->content.params, *new = &content->params;
  REQUIRE(old->type == new->type, hipErrorInvalidValue);
  REQUIRE(old->type != hipGraphNodeTypeMemcpy ||
              old->memcpy.copyParams.kind == new->memcpy.copyParams.kind,
          hipErrorInvalidValue);
  if (!content->child)
    return swap_content(node, content);
  int result = update_graph(node->content.child, content->child, &culprit);
  return noted(result == hipGraphExecUpdateSuccess ? hipSuccess : hipErrorUnknown);
}

// `instance` is NULL for a node of a graph.
static hipError_t set_params(hipGraphExec_t instance, hipGraphNode_t node,
                             const hipGraphNodeParams *params) {
  REQUIRE(params, hipErrorInvalidValue);
  struct action action;
  TRY(prepare_action(&action, params));
  HOLD(LOCK_STREAMS);
  struct content content;
  TRY(make_content(&content, &action, params));
  hipError_t status =
      instance ? set_in_instance(instance, node, &content) : set_in_graph(node, &content);
  free_content(&content);
  return status;
}

HIP_API hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *params) {
  return set_params(NULL, node, params);
}

HIP_API hipGraphExecNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                  hipGraphNodeParams *params) {
  REQUIRE(instance, hipErrorInvalidValue);
  return set_params(instance, node, params);
}

static hipError_t get_params(hipGraphNodeParams *params, hipGraphNode_t handle, int type) {
  HOLD(LOCK_STREAMS);
  struct node *node;
  TRY(find_node(&node, handle));
  REQUIRE(node->content.params.type == type, hipErrorInvalidValue);
  *params = node->content.params;
  return hipSuccess;
}

#define PLACE hipGraphNode_t *added, hipGraph_t graph, const hipGraphNode_t *after, size_t count

HIP_API hipGraphAddEmptyNode(PLACE) {
  return hipGraphAddNode(added, graph, after, count,
                         &(hipGraphNodeParams){.type = hipGraphNodeTypeEmpty});
}

HIP_API hipGraphAddMemAllocNode(PLACE, hipMemAllocNodeParams *given) {
  REQUIRE(given, hipErrorInvalidValue);
  hipGraphNodeParams params = {hipGraphNodeTypeMemAlloc, .alloc = *given};
  given->dptr = NULL;
  TRY(hipGraphAddNode(added, graph, after, count, &params));
  given->dptr = params.alloc.dptr;
  return hipSuccess;
}

HIP_API hipGraphAddMemFreeNode(PLACE, void *address) {
  REQUIRE(block_at(address).is_of_graph, hipErrorInvalidValue);
  hipGraphNodeParams params = {hipGraphNodeTypeMemFree, .free = address};
  return hipGraphAddNode(added, graph, after, count, &params);
}

// clang-format off
#define UNWRAP(...) __VA_ARGS__

// Defines the calls that add a node, change it, and change it in an instance. `fill` sets `params`
// from the `parameters`, and gives an error code.
#define NODE_CALLS(add, set, set_instance, node_type, parameters, fill)                            \
  HIP_API add(PLACE, UNWRAP parameters) {                                                          \
    hipGraphNodeParams params = {.type = hipGraphNodeType##node_type};                             \
    TRY(fill);                                                                                     \
    return hipGraphAddNode(added, graph, after, count, &params);                                   \
  }                                                                                                \
  HIP_API set(hipGraphNode_t node, UNWRAP parameters) {                                            \
    hipGraphNodeParams params = {.type = hipGraphNodeType##node_type};                             \
    TRY(fill);                                                                                     \
    return hipGraphNodeSetParams(node, &params);                                                   \
  }                                                                                                \
  HIP_API set_instance(hipGraphExec_t instance, hipGraphNode_t node, UNWRAP parameters) {          \
    hipGraphNodeParams params = {.type = hipGraphNodeType##node_type};                             \
    TRY(fill);                                                                                     \
    return hipGraphExecNodeSetParams(instance, node, &params);                                     \
  }

#define GETTER(name, node_type, answer_type, member)                                               \
  HIP_API name(hipGraphNode_t node, answer_type *answer) {                                         \
    hipGraphNodeParams params;                                                                     \
    TRY(get_params(&params, node, hipGraphNodeType##node_type));                                   \
    return ANSWER(answer, params.member);                                                          \
  }

#define STORE(member, value) (params.member = (value), hipSuccess)

#define STRUCT_NODE(kind, params_type, member)                                                     \
  NODE_CALLS(hipGraphAdd##kind##Node, hipGraph##kind##NodeSetParams,                               \
             hipGraphExec##kind##NodeSetParams, kind, (const params_type *given),                  \
             given ? STORE(member, *given) : hipErrorInvalidValue)                                 \
  GETTER(hipGraph##kind##NodeGetParams, kind, params_type, member)

#define COPY_NODE(form, parameters, fill)                                                          \
  NODE_CALLS(hipGraphAddMemcpyNode##form, hipGraphMemcpyNodeSetParams##form,                       \
             hipGraphExecMemcpyNodeSetParams##form, Memcpy, parameters, fill)

#define EVENT_NODE(kind, node_type, member)                                                        \
  NODE_CALLS(hipGraphAddEvent##kind##Node, hipGraphEvent##kind##NodeSetEvent,                      \
             hipGraphExecEvent##kind##NodeSetEvent, node_type, (hipEvent_t event),                 \
             STORE(member, event))                                                                 \
  GETTER(hipGraphEvent##kind##NodeGetEvent, node_type, hipEvent_t, member)

STRUCT_NODE(Kernel, hipKernelNodeParams, kernel)
STRUCT_NODE(Memcpy, hipMemcpy3DParms, memcpy.copyParams)
STRUCT_NODE(Memset, hipMemsetParams, memset)
STRUCT_NODE(Host, hipHostNodeParams, host)
COPY_NODE(1D, (void *to, const void *from, size_t bytes, hipMemcpyKind kind),
          STORE(memcpy.copyParams, copy_of_bytes(to, from, bytes, kind)))
COPY_NODE(ToSymbol,
          (const void *symbol, const void *from, size_t bytes, size_t offset, hipMemcpyKind kind),
          copy_to_symbol(&params.memcpy.copyParams, symbol, from, bytes, offset, kind))
COPY_NODE(FromSymbol,
          (void *to, const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind),
          copy_from_symbol(&params.memcpy.copyParams, to, symbol, bytes, offset, kind))
EVENT_NODE(Record, EventRecord, eventRecord)
EVENT_NODE(Wait, WaitEvent, eventWait)
GETTER(hipGraphChildGraphNodeGetGraph, Graph, hipGraph_t, graph)
GETTER(hipGraphMemAllocNodeGetParams, MemAlloc, hipMemAllocNodeParams, alloc)
GETTER(hipGraphMemFreeNodeGetParams, MemFree, void *, free)
// clang-format on

HIP_API hipGraphAddChildGraphNode(PLACE, hipGraph_t child) {
  hipGraphNodeParams params = {hipGraphNodeTypeGraph, .graph = child};
  return hipGraphAddNode(added, graph, after, count, &params);
}

HIP_API hipGraphExecChildGraphNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                            hipGraph_t child) {
  hipGraphNodeParams params = {hipGraphNodeTypeGraph, .graph = child};
  return hipGraphExecNodeSetParams(instance, node, &params);
}
