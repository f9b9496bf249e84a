// The calls on graphs of libcudart and libcuda.
#include "gpu/adapters/graph_wrappers.h"

#define API_VERSIONS cuda_versions

// clang-format off
LAUNCH_GRAPH(cudaGraphLaunch, SHARED)
LAUNCH_GRAPH(cudaGraphLaunch_ptsz, PER_THREAD)
BEGIN_CAPTURE(cudaStreamBeginCapture)
BEGIN_CAPTURE(cudaStreamBeginCapture_ptsz)
BEGIN_CAPTURE_TO_GRAPH(cudaStreamBeginCaptureToGraph)
BEGIN_CAPTURE_TO_GRAPH(cudaStreamBeginCaptureToGraph_ptsz)

COMMON_GRAPH_CALLS(cuda)
// CUDA 11, whose graphs are not followed, has other parameters in place of the flags.
INSTANTIATE(cudaGraphInstantiate, flags, (unsigned long long, flags), (void *, word), (size_t, last_word))
// The flags are the first member.
INSTANTIATE(cudaGraphInstantiateWithParams, *params, (const unsigned long long *, params))
INSTANTIATE(cudaGraphInstantiateWithParams_ptsz, *params, (const unsigned long long *, params))

// libcuda takes the same handles. Its changes to an instance are not followed.
LAUNCH_GRAPH(cuGraphLaunch, SHARED)
LAUNCH_GRAPH(cuGraphLaunch_ptsz, PER_THREAD)
DESTROY_GRAPH(cuGraphDestroy)
BEFORE(cuGraphDestroyNode, node_destroying(API, node), (void *, node))
BEFORE(cuGraphExecDestroy, instance_remove(instance), (void *, instance))
#define CHANGE_IN_DRIVER(name) \
  BEFORE(name, instance_give_up(instance), (void *, instance), (void *, word), (void *, next_word), \
         (void *, last_word))
CHANGE_IN_DRIVER(cuGraphExecUpdate_v2)
CHANGE_IN_DRIVER(cuGraphExecKernelNodeSetParams_v2)
CHANGE_IN_DRIVER(cuGraphExecMemcpyNodeSetParams)
CHANGE_IN_DRIVER(cuGraphExecMemsetNodeSetParams)
CHANGE_IN_DRIVER(cuGraphExecChildGraphNodeSetParams)
CHANGE_IN_DRIVER(cuGraphExecNodeSetParams)
CHANGE_IN_DRIVER(cuGraphNodeSetEnabled)
// clang-format on
