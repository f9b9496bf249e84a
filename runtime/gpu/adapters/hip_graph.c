// HIP's calls on graphs.
#include "gpu/adapters/graph_wrappers.h"

#define API_VERSIONS hip_versions

// clang-format off
LAUNCH_GRAPH(hipGraphLaunch, SHARED)
LAUNCH_GRAPH(hipGraphLaunch_spt, PER_THREAD)
BEGIN_CAPTURE(hipStreamBeginCapture)
BEGIN_CAPTURE(hipStreamBeginCapture_spt)
BEGIN_CAPTURE_TO_GRAPH(hipStreamBeginCaptureToGraph)
// clang-format on
