// The launches and graphs of libcuda. Its kernels are listed, and not measured.
#include "gpu/adapters/graph_wrappers.h"
#include "gpu/adapters/launch_wrappers.h"

#define API_VERSIONS (&libcuda)

// Whatever is captured in the stream goes into the graph, by whichever API it comes.
static void note_capture(void) {
  for (size_t i = 0; i < MAX_API_VERSIONS; i++)
    cuda_versions[i].has_captured = true;
}

// clang-format off
#define LAUNCH_BY_SIZES(name, stream_mapping, ...) \
  AFTER(name, launch_unmeasured(launch_of(API, GRID, GROUP, shared_bytes, stream_mapping(stream)), kernel, #name), \
        KERNEL_AND_SIZES, (unsigned, shared_bytes), (void *, stream), (void **, arguments), \
        ##__VA_ARGS__)
LAUNCH_BY_SIZES(cuLaunchKernel, SHARED, (void **, extra))
LAUNCH_BY_SIZES(cuLaunchKernel_ptsz, PER_THREAD, (void **, extra))
LAUNCH_BY_SIZES(cuLaunchCooperativeKernel, SHARED)
LAUNCH_BY_SIZES(cuLaunchCooperativeKernel_ptsz, PER_THREAD)

#define LAUNCH_BY_STRUCT(name, stream_mapping) \
  AFTER(name, launch_unmeasured(LAUNCH_OF_CONFIG(*config, stream_mapping), kernel, #name), \
        (const struct libcuda_config *, config), (const void *, kernel), (void **, arguments), (void **, extra))
LAUNCH_BY_STRUCT(cuLaunchKernelEx, SHARED)
LAUNCH_BY_STRUCT(cuLaunchKernelEx_ptsz, PER_THREAD)

// The deprecated forms, whose sizes are not known here.
#define LAUNCH_UNSIZED(name, kernel, ...) \
  AFTER(name, launch_unmeasured(launch_of(API, (struct dim3){0}, (struct dim3){0}, 0, NULL), kernel, #name), \
        __VA_ARGS__)
LAUNCH_UNSIZED(cuLaunch, kernel, (const void *, kernel))
LAUNCH_UNSIZED(cuLaunchGrid, kernel, (const void *, kernel), (int, width), (int, height))
LAUNCH_UNSIZED(cuLaunchGridAsync, kernel, (const void *, kernel), (int, width), (int, height), (void *, stream))
LAUNCH_UNSIZED(cuLaunchCooperativeKernelMultiDevice, NULL, (void *, launches), (unsigned, count),
               (unsigned, flags))

#define CAPTURE(name, ...) BEFORE(name, note_capture(), (void *, stream), ##__VA_ARGS__, (int, mode))
#define CAPTURE_TO_GRAPH(name) \
  CAPTURE(name, (void *, graph), (const void *, nodes), (const void *, edges), (size_t, count))
CAPTURE(cuStreamBeginCapture_v2)
CAPTURE(cuStreamBeginCapture_v2_ptsz)
CAPTURE_TO_GRAPH(cuStreamBeginCaptureToGraph)
CAPTURE_TO_GRAPH(cuStreamBeginCaptureToGraph_ptsz)

// Graphs and instances have the same handles as in libcudart.
LAUNCH_GRAPH(cuGraphLaunch, SHARED)
LAUNCH_GRAPH(cuGraphLaunch_ptsz, PER_THREAD)
DESTROY_GRAPH(cuGraphDestroy)
BEFORE(cuGraphDestroyNode, node_destroying(API, node), (void *, node))
AFTER(cuGraphAddMemAllocNode, origin_note_allocation(*out, call.site), NEW_NODE, (void *, params))
INSTANTIATE(cuGraphInstantiateWithFlags, flags, (unsigned long long, flags))
INSTANTIATE(cuGraphInstantiateWithParams, *params, (const unsigned long long *, params))
INSTANTIATE(cuGraphInstantiateWithParams_ptsz, *params, (const unsigned long long *, params))
BEFORE(cuGraphExecDestroy, instance_remove(instance), (void *, instance))

// Changes to an instance are not followed.
#define CHANGE_INSTANCE(name, ...) \
  BEFORE(name, instance_give_up(instance), (void *, instance), (void *, subject), __VA_ARGS__)
CHANGE_INSTANCE(cuGraphExecUpdate, (void **, node), (int *, outcome))
CHANGE_INSTANCE(cuGraphExecUpdate_v2, (void *, outcome))
CHANGE_INSTANCE(cuGraphExecKernelNodeSetParams, (void *, params))
CHANGE_INSTANCE(cuGraphExecKernelNodeSetParams_v2, (void *, params))
CHANGE_INSTANCE(cuGraphExecMemcpyNodeSetParams, (void *, params), (void *, context))
CHANGE_INSTANCE(cuGraphExecMemsetNodeSetParams, (void *, params), (void *, context))
CHANGE_INSTANCE(cuGraphExecChildGraphNodeSetParams, (void *, graph))
CHANGE_INSTANCE(cuGraphExecNodeSetParams, (void *, params))
CHANGE_INSTANCE(cuGraphNodeSetEnabled, (unsigned, is_enabled))
// clang-format on
