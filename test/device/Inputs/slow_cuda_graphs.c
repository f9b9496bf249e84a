// Graphs for slow_cuda.c, with the signatures of CUDA 13, or with -DVERSION=12000 those of CUDA 12.
// A node has at most one dependency. A launch sends each node's work to the stream.
#include "slow_cuda_graphs.h"

#include "library.h"

#include <string.h>

#ifndef VERSION
#define VERSION 13000
#endif
#if VERSION >= 13000
#define EDGE_DATA void *edges,
#else
#define EDGE_DATA
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v2
#endif

enum { MAX_NODES = 4, REFUSED = 1 };

struct node {
  int type;
  struct node *after;
  struct graph *graph;
  struct cudaKernelNodeParams kernel;
  struct cudaMemsetParams set;
  void *a, *b, *slot, *arguments[4];
  int n;
};

struct graph {
  struct node nodes[MAX_NODES];
  size_t count;
  struct graph *source; // Of an instance.
};

int live_graphs, refuses_to_launch_clones;

static int is_clone(const void *kernel) {
  return kernel != kernel_handle(FILL) && kernel != kernel_handle(BUMP);
}

static void point_at_arguments(struct node *node) {
  void *arguments[] = {&node->a, &node->b, &node->n, &node->slot};
  memcpy(node->arguments, arguments, sizeof arguments);
  node->kernel.kernelParams = node->arguments;
}

int cudaGraphKernelNodeSetParams(struct node *node, const struct cudaKernelNodeParams *params) {
  if (is_clone(params->func) && refuses_clones)
    return REFUSED;
  node->kernel = *params;
  node->a = *(void **)params->kernelParams[0];
  node->b = *(void **)params->kernelParams[1];
  node->n = *(int *)params->kernelParams[2];
  node->slot = is_clone(params->func) ? *(void **)params->kernelParams[3] : NULL;
  point_at_arguments(node);
  return 0;
}

struct graph *new_graph(void) {
  live_graphs++;
  return calloc(1, sizeof(struct graph));
}

struct node *add_node(struct graph *graph, int type, const void *params) {
  REQUIRE(graph->count < MAX_NODES);
  struct node *node = &graph->nodes[graph->count++];
  *node = (struct node){type, .graph = graph};
  if (type == KERNEL_NODE)
    OK(cudaGraphKernelNodeSetParams(node, params));
  else if (type == SET_NODE)
    node->set = *(const struct cudaMemsetParams *)params;
  return node;
}

void add_edge(struct node *from, struct node *to) {
  to->after = from;
}

int cudaGraphDestroy(struct graph *graph) {
  live_graphs--;
  graph->count = 0;
  return 0;
}

int cudaGraphInstantiate(struct graph **instance, struct graph *graph, unsigned long long flags) {
  *instance = malloc(sizeof **instance);
  **instance = *graph;
  (*instance)->source = graph;
  for (size_t i = 0; i < graph->count; i++)
    point_at_arguments(&(*instance)->nodes[i]);
  return 0;
}

int cudaGraphExecDestroy(struct graph *instance) {
  free(instance);
  return 0;
}

// As in CUDA, the node's graph must still be there.
int cudaGraphExecKernelNodeSetParams(struct graph *instance, struct node *node,
                                     const struct cudaKernelNodeParams *params) {
  REQUIRE(node->graph == instance->source && node->graph->count);
  return cudaGraphKernelNodeSetParams(&instance->nodes[node - node->graph->nodes], params);
}

int cuGraphExecKernelNodeSetParams_v2(struct graph *instance, struct node *node,
                                      const struct cudaKernelNodeParams *params) {
  return cudaGraphKernelNodeSetParams(&instance->nodes[node - node->graph->nodes], params);
}

static int depth_of(const struct node *node) {
  return node->after ? 1 + depth_of(node->after) : 0;
}

static void run(const struct node *node, cudaStream_t stream) {
  const struct cudaKernelNodeParams *call = &node->kernel;
  if (node->type == KERNEL_NODE)
    OK(cudaLaunchKernel(call->func, call->gridDim, call->blockDim, call->kernelParams, 0, stream));
  else if (node->type == SET_NODE)
    OK(cudaMemsetAsync(node->set.dst, 0, node->set.width * node->set.elementSize, stream));
}

int cudaGraphLaunch(struct graph *instance, cudaStream_t stream) {
  const struct node *end = instance->nodes + instance->count;
  for (const struct node *node = instance->nodes; node < end; node++)
    if (node->type == KERNEL_NODE && is_clone(node->kernel.func) && refuses_to_launch_clones)
      return REFUSED;
  for (int depth = 0; depth < MAX_NODES; depth++)
    for (const struct node *node = instance->nodes; node < end; node++)
      if (depth_of(node) == depth)
        run(node, stream);
  return 0;
}

int cudaRuntimeGetVersion(int *version) {
  *version = VERSION;
  return 0;
}

int cudaGraphGetNodes(struct graph *graph, struct node **nodes, size_t *count) {
  for (size_t i = 0; nodes && i < graph->count; i++)
    nodes[i] = &graph->nodes[i];
  *count = graph->count;
  return 0;
}

int cudaGraphNodeGetType(struct node *node, int *type) {
  *type = node->type;
  return 0;
}

int cudaGraphNodeGetDependencies(struct node *node, struct node **nodes, EDGE_DATA size_t *count) {
  if (nodes)
    nodes[0] = node->after;
  *count = node->after != NULL;
  return 0;
}

int cudaGraphKernelNodeGetParams(struct node *node, struct cudaKernelNodeParams *params) {
  *params = node->kernel;
  return 0;
}

int cudaGraphMemsetNodeGetParams(struct node *node, struct cudaMemsetParams *params) {
  *params = node->set;
  return 0;
}

// These are about nodes that it does not have.
#define REFUSE(name)                                                                               \
  int name(void) {                                                                                 \
    return REFUSED;                                                                                \
  }
REFUSE(cudaStreamGetCaptureInfo)
REFUSE(cudaGraphMemcpyNodeGetParams)
REFUSE(cudaGraphChildGraphNodeGetGraph)
REFUSE(cudaGraphMemAllocNodeGetParams)
REFUSE(cudaGraphMemFreeNodeGetParams)
REFUSE(cudaGraphClone)
REFUSE(cudaGraphNodeFindInClone)
REFUSE(cudaGraphExecChildGraphNodeSetParams)
