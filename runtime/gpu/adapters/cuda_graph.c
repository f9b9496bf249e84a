// The calls on graphs of libcudart.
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
// clang-format on
