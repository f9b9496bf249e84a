// libcudart's calls on graphs.
#include "gpu/adapters/graph_wrappers.h"

#define API_VERSIONS cuda_versions

// clang-format off
LAUNCH_GRAPH(cudaGraphLaunch, SHARED)
LAUNCH_GRAPH(cudaGraphLaunch_ptsz, PER_THREAD)
BEGIN_CAPTURE(cudaStreamBeginCapture)
BEGIN_CAPTURE(cudaStreamBeginCapture_ptsz)
BEGIN_CAPTURE_TO_GRAPH(cudaStreamBeginCaptureToGraph)
BEGIN_CAPTURE_TO_GRAPH(cudaStreamBeginCaptureToGraph_ptsz)
// clang-format on
