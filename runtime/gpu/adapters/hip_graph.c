// HIP's calls on graphs.
#include "gpu/adapters/graph_wrappers.h"

#define API_VERSIONS hip_versions

struct instantiate_params {
  void *failed_node;
  unsigned long long flags;
};

static void note_params(struct api *api, const struct call_site *site, void *node,
                        const struct node_params *params) {
  origin_forget(node);
  if (params->type == NODE_COPY)
    origin_note_transfer(node, transfer_of_3d(&params->copy.params));
  else if (params->type == NODE_ALLOCATE)
    origin_note_allocation(node, site);
  else if (params->type == NODE_CHILD)
    origins_follow_child(api, params->child, node);
}

// clang-format off
LAUNCH_GRAPH(hipGraphLaunch, SHARED)
LAUNCH_GRAPH(hipGraphLaunch_spt, PER_THREAD)
BEGIN_CAPTURE(hipStreamBeginCapture)
BEGIN_CAPTURE(hipStreamBeginCapture_spt)
BEGIN_CAPTURE_TO_GRAPH(hipStreamBeginCaptureToGraph)

COMMON_GRAPH_CALLS(hip)
INSTANTIATE(hipGraphInstantiate, 0, (void **, failed_node), (char *, log), (size_t, log_bytes))
INSTANTIATE(hipGraphInstantiateWithParams, params->flags, (const struct instantiate_params *, params))
// HIP_MEMCPY3D has another layout in HIP 5 than in HIP 6, and so has the set's struct in 6 and 7.
#define CHANGE_UNSEEN(name) \
  CHANGE_NODE(name, instance_set_step(instance, node, (struct step){.kind = STEP_UNKNOWN}), \
              (const void *, params), (void *, context))
CHANGE_UNSEEN(hipDrvGraphExecMemcpyNodeSetParams)
CHANGE_UNSEEN(hipDrvGraphExecMemsetNodeSetParams)

// These keep gpu/graph/origins.h up to date.
#define ADD_COPY(name, copy, ...) AFTER(name, origin_note_transfer(*out, copy), NEW_NODE, __VA_ARGS__)
#define SET_COPY(name, copy, ...) \
  AFTER(name, origin_note_transfer(node, copy), (void *, node), __VA_ARGS__)
ADD_COPY(hipGraphAddMemcpyNode, transfer_of_3d(params), (const struct copy_3d *, params))
SET_COPY(hipGraphMemcpyNodeSetParams, transfer_of_3d(params), (const struct copy_3d *, params))
SHORT_COPIES(ADD_COPY, hipGraphAddMemcpyNode)
SHORT_COPIES(SET_COPY, hipGraphMemcpyNodeSetParams)
AFTER(hipGraphMemsetNodeSetParams, origin_forget(node), (void *, node), (const void *, params))
AFTER(hipDrvGraphMemcpyNodeSetParams, origin_forget(node), (void *, node), (const void *, params))
AFTER(hipGraphAddNode, note_params(API, call.site, *out, params), NEW_NODE,
      (const struct node_params *, params))
AFTER(hipGraphNodeSetParams, note_params(API, call.site, node, params), (void *, node),
      (const struct node_params *, params))
AFTER(hipGraphAddChildGraphNode, origins_follow_child(API, child, *out), NEW_NODE, (void *, child))
AFTER(hipGraphClone, origins_follow_clone(API, graph, *out), (void **, out), (void *, graph))
// clang-format on
