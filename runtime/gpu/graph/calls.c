// Hides the differences between the graph calls of HIP, CUDA 12, CUDA 13 and libcuda.
#include "gpu/graph/calls.h"

#include <string.h>

static const struct graph_calls unusable;

static const struct graph_calls *keep(struct graph_calls calls) {
  bool is_whole = calls.capture_info;
#define CHECK_CALL(member, ...) is_whole &= calls.member != NULL;
  GRAPH_CALLS(CHECK_CALL)
  struct graph_calls *kept = is_whole ? internal_alloc(sizeof *kept) : NULL;
  if (!kept)
    return &unusable;
  *kept = calls;
  return kept;
}

#define RESOLVE_CALL(member, name, ...) calls.member = api_find(api, #name);

// It takes CUDA 12.3.
static const struct graph_calls *resolve_in_libcuda(const struct api *api) {
  struct graph_calls calls = {.has_edge_data = true};
  GRAPH_CALLS(RESOLVE_CALL)
  RESOLVE_CALL(dependencies, GraphNodeGetDependencies_v2)
  RESOLVE_CALL(kernel, GraphKernelNodeGetParams_v2)
  RESOLVE_CALL(capture_info, StreamGetCaptureInfo_v3)
  return keep(calls);
}

static const struct graph_calls *resolve(const struct api *api) {
  if (api == &libcuda)
    return resolve_in_libcuda(api);
  struct graph_calls calls = {.is_hip = strcmp(api->prefix, "hip") == 0};
  int (*get_version)(int *) = api_find(api, "RuntimeGetVersion");
  enum { CUDA_12 = 12000, CUDA_13 = 13000, HIP_5_3 = 50300000 };
  int version = 0;
  if (!get_version || get_version(&version) || (!calls.is_hip && version < CUDA_12))
    return &unusable;
  calls.has_edge_data = !calls.is_hip && version >= CUDA_13;
  calls.first_type = calls.is_hip && version < HIP_5_3 ? 1 : 0;
  calls.capture_info =
      api_find(api, calls.has_edge_data ? "StreamGetCaptureInfo" : "StreamGetCaptureInfo_v2");
  GRAPH_CALLS(RESOLVE_CALL)
  return keep(calls);
}

const struct graph_calls *graph_calls(struct api *api) {
  if (!api->graph_calls)
    api->graph_calls = resolve(api);
  return api->graph_calls == &unusable ? NULL : api->graph_calls;
}

bool graph_nodes(const struct graph_calls *calls, void *graph, struct array *nodes) {
  size_t count = 0;
  if (calls->nodes(graph, NULL, &count))
    return false;
  return !count ||
         (array_grow(nodes, sizeof(void *), count) && !calls->nodes(graph, nodes->items, &count));
}

static int ask_dependencies(const struct graph_calls *calls, void *node, void **nodes, void *edges,
                            size_t *count) {
  return calls->has_edge_data ? calls->dependencies(node, nodes, edges, count)
                              : calls->dependencies(node, nodes, count, NULL);
}

bool node_dependencies(const struct graph_calls *calls, void *node, struct array *nodes) {
  size_t count = 0;
  if (ask_dependencies(calls, node, NULL, NULL, &count))
    return false;
  if (!count)
    return true;
  void **room = array_grow(nodes, sizeof *room, 2 * count); // The second half is for the edges.
  if (!room)
    return false;
  nodes->count = count;
  return !ask_dependencies(calls, node, room, room + count, &count);
}

void *last_captured_node(const struct graph_calls *calls, void *stream) {
  int status = 0;
  uint64_t id;
  void *graph, *edges, **nodes = NULL;
  size_t count = 0;
  int error = calls->has_edge_data
                  ? calls->capture_info(stream, &status, &id, &graph, &nodes, &edges, &count)
                  : calls->capture_info(stream, &status, &id, &graph, &nodes, &count, NULL);
  return !error && count == 1 ? nodes[0] : NULL;
}

int node_type(const struct graph_calls *calls, void *node) {
  int type;
  return calls->type(node, &type) ? NODE_UNKNOWN : type - calls->first_type;
}

void *node_child(const struct graph_calls *calls, void *node) {
  void *child;
  return node_type(calls, node) == NODE_CHILD && !calls->child(node, &child) ? child : NULL;
}

struct kernel_params kernel_params_from(const struct graph_calls *calls, const void *theirs) {
  if (!calls->is_hip)
    return *(const struct kernel_params *)theirs;
  const struct hip_kernel_params *hip = theirs;
  return (struct kernel_params){hip->kernel,       hip->grid,      hip->group,
                                hip->shared_bytes, hip->arguments, hip->extra};
}

struct node_params kernel_params_for(const struct graph_calls *calls, struct kernel_params ours) {
  if (!calls->is_hip)
    return (struct node_params){.kernel = ours};
  return (struct node_params){.hip_kernel = {ours.group, ours.extra, ours.kernel, ours.grid,
                                             ours.arguments, ours.shared_bytes}};
}

struct transfer set_params_transfer(const struct graph_calls *calls, const void *theirs) {
  const struct hip_set_params *hip = theirs;
  struct set_params set =
      calls->is_hip ? (struct set_params){hip->to,    hip->pitch, hip->value, hip->element_bytes,
                                          hip->width, hip->height}
                    : *(const struct set_params *)theirs;
  return (struct transfer){.to = {.address = set.to, .pitch = set.pitch},
                           .extent = {set.width * set.element_bytes, set.height, 1},
                           .is_set = true};
}
