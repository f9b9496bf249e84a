// The CUDA calls on graphs and captures whose forms differ from HIP's.
#include "cuda/cuda.h"

static hipKernelNodeParams kernel_for_hip(const cudaKernelNodeParams *cuda) {
  return (hipKernelNodeParams){cuda->blockDim, cuda->extra,        cuda->func,
                               cuda->gridDim,  cuda->kernelParams, cuda->sharedMemBytes};
}

static hipMemsetParams memset_for_hip(const cudaMemsetParams *cuda) {
  return (hipMemsetParams){cuda->dst,   cuda->elementSize, cuda->height,
                           cuda->pitch, cuda->value,       cuda->width};
}

// cudaGraphNodeParams differs only in those two members.
static hipGraphNodeParams node_for_hip(const hipGraphNodeParams *cuda) {
  hipGraphNodeParams hip = *cuda;
  if (cuda->type == hipGraphNodeTypeKernel)
    hip.kernel = kernel_for_hip((const cudaKernelNodeParams *)&cuda->kernel);
  if (cuda->type == hipGraphNodeTypeMemset)
    hip.memset = memset_for_hip((const cudaMemsetParams *)&cuda->memset);
  return hip;
}

#define PLACE hipGraphNode_t *added, hipGraph_t graph, const hipGraphNode_t *after

// Defines the calls that add a node, change it, and change it in an instance.
#define NODE_CALLS(add, set, set_instance, Params, ...)                                            \
  CUDA_API add(PLACE, size_t count, const Params *given) {                                         \
    REQUIRE(given, hipErrorInvalidValue);                                                          \
    return hipGraphAddNode(added, graph, after, count, &(hipGraphNodeParams){__VA_ARGS__});        \
  }                                                                                                \
  CUDA_API set(hipGraphNode_t node, const Params *given) {                                         \
    REQUIRE(given, hipErrorInvalidValue);                                                          \
    return hipGraphNodeSetParams(node, &(hipGraphNodeParams){__VA_ARGS__});                        \
  }                                                                                                \
  CUDA_API set_instance(hipGraphExec_t instance, hipGraphNode_t node, const Params *given) {       \
    REQUIRE(given, hipErrorInvalidValue);                                                          \
    return hipGraphExecNodeSetParams(instance, node, &(hipGraphNodeParams){__VA_ARGS__});          \
  }
NODE_CALLS(cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams,
           cudaKernelNodeParams, hipGraphNodeTypeKernel, .kernel = kernel_for_hip(given))
NODE_CALLS(cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams,
           cudaMemsetParams, hipGraphNodeTypeMemset, .memset = memset_for_hip(given))

CUDA_API cudaGraphKernelNodeGetParams(hipGraphNode_t node, cudaKernelNodeParams *answer) {
  hipKernelNodeParams hip;
  TRY(hipGraphKernelNodeGetParams(node, &hip));
  cudaKernelNodeParams cuda = {hip.func,           hip.gridDim,      hip.blockDim,
                               hip.sharedMemBytes, hip.kernelParams, hip.extra};
  return ANSWER(answer, cuda);
}

CUDA_API cudaGraphMemsetNodeGetParams(hipGraphNode_t node, cudaMemsetParams *answer) {
  hipMemsetParams hip;
  TRY(hipGraphMemsetNodeGetParams(node, &hip));
  cudaMemsetParams cuda = {hip.dst, hip.pitch, hip.value, hip.elementSize, hip.width, hip.height};
  return ANSWER(answer, cuda);
}

CUDA_API cudaGraphNodeSetParams(hipGraphNode_t node, const hipGraphNodeParams *given) {
  REQUIRE(given, hipErrorInvalidValue);
  hipGraphNodeParams hip = node_for_hip(given);
  return hipGraphNodeSetParams(node, &hip);
}

CUDA_API cudaGraphExecNodeSetParams(hipGraphExec_t instance, hipGraphNode_t node,
                                    const hipGraphNodeParams *given) {
  REQUIRE(given, hipErrorInvalidValue);
  hipGraphNodeParams hip = node_for_hip(given);
  return hipGraphExecNodeSetParams(instance, node, &hip);
}

CUDA_API cudaGraphInstantiateWithParams(hipGraphExec_t *created, hipGraph_t graph,
                                        cudaGraphInstantiateParams *params) {
  REQUIRE(params, hipErrorInvalidValue);
  hipGraphInstantiateParams hip = {.flags = params->flags, .uploadStream = params->uploadStream};
  hipError_t status = hipGraphInstantiateWithParams(created, graph, &hip);
  params->errNode_out = hip.errNode_out;
  params->result_out = hip.result_out;
  return status;
}

CUDA_API cudaGraphExecUpdate(hipGraphExec_t instance, hipGraph_t graph,
                             cudaGraphExecUpdateResultInfo *info) {
  REQUIRE(info, hipErrorInvalidValue);
  *info = (cudaGraphExecUpdateResultInfo){0};
  return hipGraphExecUpdate(instance, graph, &info->errorNode, &info->result);
}

// Every edge is an ordinary one, whose data is all zeros. Any other kind only lets a node start sooner.

static hipError_t clear_edges(hipError_t status, cudaGraphEdgeData *edges, const size_t *count) {
  if (status == hipSuccess && edges)
    fill_bytes(edges, 0, *count * sizeof *edges);
  return status;
}

CUDA_API cudaGraphAddNode_v2(PLACE, UNUSED const void *edges, size_t count,
                             hipGraphNodeParams *given) {
  REQUIRE(given, hipErrorInvalidValue);
  hipGraphNodeParams hip = node_for_hip(given);
  TRY(hipGraphAddNode(added, graph, after, count, &hip));
  if (hip.type == hipGraphNodeTypeMemAlloc)
    given->alloc.dptr = hip.alloc.dptr;
  return hipSuccess;
}

CUDA_API cudaGraphAddNode(PLACE, void *fourth, void *fifth, void *sixth) {
  return is_cuda_13() ? cudaGraphAddNode_v2(added, graph, after, fourth, (size_t)fifth, sixth)
                      : cudaGraphAddNode_v2(added, graph, after, NULL, (size_t)fourth, fifth);
}

#define CHANGE_EDGES(name)                                                                         \
  CUDA_API cuda##name##_v2(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to, \
                           UNUSED const void *edges, size_t count) {                               \
    return hip##name(graph, from, to, count);                                                      \
  }                                                                                                \
  CUDA_API cuda##name(hipGraph_t graph, const hipGraphNode_t *from, const hipGraphNode_t *to,      \
                      size_t fourth, size_t fifth) {                                               \
    return hip##name(graph, from, to, is_cuda_13() ? fifth : fourth);                              \
  }
CHANGE_EDGES(GraphAddDependencies)
CHANGE_EDGES(GraphRemoveDependencies)

#define LIST_NEIGHBOURS(name)                                                                      \
  CUDA_API cuda##name##_v2(hipGraphNode_t node, hipGraphNode_t *nodes, cudaGraphEdgeData *edges,   \
                           size_t *count) {                                                        \
    return clear_edges(hip##name(node, nodes, count), edges, count);                               \
  }                                                                                                \
  CUDA_API cuda##name(hipGraphNode_t node, hipGraphNode_t *nodes, void *third, void *fourth) {     \
    return is_cuda_13() ? cuda##name##_v2(node, nodes, third, fourth)                              \
                        : hip##name(node, nodes, third);                                           \
  }
LIST_NEIGHBOURS(GraphNodeGetDependencies)
LIST_NEIGHBOURS(GraphNodeGetDependentNodes)

CUDA_API cudaGraphGetEdges_v2(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,
                              cudaGraphEdgeData *edges, size_t *count) {
  return clear_edges(hipGraphGetEdges(graph, from, to, count), edges, count);
}

CUDA_API cudaGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to, void *fourth,
                           void *fifth) {
  return is_cuda_13() ? cudaGraphGetEdges_v2(graph, from, to, fourth, fifth)
                      : hipGraphGetEdges(graph, from, to, fourth);
}

// Defines a call whose first parameter is a stream, and its form for per-thread streams.
#define UNWRAP(...) __VA_ARGS__
#define ON_STREAM(name, parameters, arguments)                                                     \
  CUDA_API name(hipStream_t stream, UNWRAP parameters);                                            \
  CUDA_API name##_ptsz(hipStream_t stream, UNWRAP parameters) {                                    \
    return name(PER_THREAD(stream), UNWRAP arguments);                                             \
  }                                                                                                \
  CUDA_API name(hipStream_t stream, UNWRAP parameters)

ON_STREAM(cudaStreamGetCaptureInfo_v3,
          (int *status, unsigned long long *id, hipGraph_t *graph, const hipGraphNode_t **tips,
           const cudaGraphEdgeData **edges, size_t *count),
          (status, id, graph, tips, edges, count)) {
  enum { MOST_TIPS = 4096 };
  static cudaGraphEdgeData ordinary[MOST_TIPS];
  TRY(hipStreamGetCaptureInfo_v2(stream, status, id, graph, tips, count));
  REQUIRE(!edges || !count || *status != hipStreamCaptureStatusActive || *count <= MOST_TIPS,
          hipErrorNotSupported);
  if (edges)
    *edges = ordinary;
  return hipSuccess;
}

ON_STREAM(cudaStreamUpdateCaptureDependencies_v2,
          (hipGraphNode_t * nodes, UNUSED const void *edges, size_t count, unsigned flags),
          (nodes, edges, count, flags)) {
  return hipStreamUpdateCaptureDependencies(stream, nodes, count, flags);
}

ON_STREAM(cudaStreamUpdateCaptureDependencies,
          (hipGraphNode_t * nodes, size_t third, size_t fourth, unsigned fifth),
          (nodes, third, fourth, fifth)) {
  return is_cuda_13() ? hipStreamUpdateCaptureDependencies(stream, nodes, fourth, fifth)
                      : hipStreamUpdateCaptureDependencies(stream, nodes, third, fourth);
}

ON_STREAM(cudaStreamBeginCaptureToGraph,
          (hipGraph_t graph, const hipGraphNode_t *after, UNUSED const void *edges, size_t count,
           int mode),
          (graph, after, edges, count, mode)) {
  return hipStreamBeginCaptureToGraph(stream, graph, after, NULL, count, mode);
}
