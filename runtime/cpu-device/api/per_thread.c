// The calls behind -fgpu-default-stream=per-thread, for which the null stream is the thread's own.
#include "api/copy.h"

static hipStream_t own(hipStream_t stream) {
  return stream && stream != hipStreamLegacy ? stream : hipStreamPerThread;
}

// Defines `name`_spt, which calls `name` with the given arguments.
#define PER_THREAD(name, parameters, ...)                                                          \
  HIP_API name parameters;                                                                         \
  HIP_API name##_spt parameters {                                                                  \
    return name(__VA_ARGS__);                                                                      \
  }

// The same for a call that waits, and for its variant that takes a stream.
#define UNWRAP(...) __VA_ARGS__
#define WITH_ASYNC(name, parameters, ...)                                                          \
  PER_THREAD(name##Async, (UNWRAP parameters, hipStream_t stream), __VA_ARGS__, own(stream))       \
  HIP_API name##_spt parameters {                                                                  \
    return name##Async(__VA_ARGS__, SYNCHRONOUS_PER_THREAD);                                       \
  }

// clang-format off
WITH_ASYNC(hipMemcpy, (void *to, const void *from, size_t bytes, hipMemcpyKind kind),
           to, from, bytes, kind)
WITH_ASYNC(hipMemcpy2D, (void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, hipMemcpyKind kind),
           to, to_pitch, from, from_pitch, width, height, kind)
WITH_ASYNC(hipMemcpy3D, (const hipMemcpy3DParms *request), request)
WITH_ASYNC(hipMemcpyToSymbol,
           (const void *symbol, const void *from, size_t bytes, size_t offset, hipMemcpyKind kind),
           symbol, from, bytes, offset, kind)
WITH_ASYNC(hipMemcpyFromSymbol,
           (void *to, const void *symbol, size_t bytes, size_t offset, hipMemcpyKind kind),
           to, symbol, bytes, offset, kind)
WITH_ASYNC(hipMemset, (void *to, int value, size_t bytes), to, value, bytes)
WITH_ASYNC(hipMemset2D, (void *to, size_t pitch, int value, size_t width, size_t height),
           to, pitch, value, width, height)
WITH_ASYNC(hipMemset3D, (hipPitchedPtr box, int value, hipExtent extent), box, value, extent)

PER_THREAD(hipLaunchKernel, (const void *handle, dim3 groups, dim3 group_size, void **values,
                             size_t shared_bytes, hipStream_t stream),
           handle, groups, group_size, values, shared_bytes, own(stream))
PER_THREAD(hipLaunchCooperativeKernel, (const void *handle, dim3 groups, dim3 group_size,
                                        void **values, unsigned shared_bytes, hipStream_t stream),
           handle, groups, group_size, values, shared_bytes, own(stream))
PER_THREAD(hipLaunchHostFunc, (hipStream_t stream, hipHostFn_t function, void *argument),
           own(stream), function, argument)
PER_THREAD(hipGraphLaunch, (hipGraphExec_t instance, hipStream_t stream), instance, own(stream))

PER_THREAD(hipEventRecord, (hipEvent_t event, hipStream_t stream), event, own(stream))
PER_THREAD(hipStreamQuery, (hipStream_t stream), own(stream))
PER_THREAD(hipStreamSynchronize, (hipStream_t stream), own(stream))
PER_THREAD(hipStreamGetFlags, (hipStream_t stream, unsigned *flags), own(stream), flags)
PER_THREAD(hipStreamGetPriority, (hipStream_t stream, int *priority), own(stream), priority)
PER_THREAD(hipStreamWaitEvent, (hipStream_t stream, hipEvent_t event, unsigned flags),
           own(stream), event, flags)
PER_THREAD(hipStreamAddCallback,
           (hipStream_t stream, hipStreamCallback_t callback, void *argument, unsigned flags),
           own(stream), callback, argument, flags)
PER_THREAD(hipStreamBeginCapture, (hipStream_t stream, int mode), own(stream), mode)
PER_THREAD(hipStreamEndCapture, (hipStream_t stream, hipGraph_t *graph), own(stream), graph)
PER_THREAD(hipStreamIsCapturing, (hipStream_t stream, int *status), own(stream), status)
PER_THREAD(hipStreamGetCaptureInfo, (hipStream_t stream, int *status, unsigned long long *id),
           own(stream), status, id)
PER_THREAD(hipStreamGetCaptureInfo_v2,
           (hipStream_t stream, int *status, unsigned long long *id, hipGraph_t *graph,
            const hipGraphNode_t **tips, size_t *tip_count),
           own(stream), status, id, graph, tips, tip_count)
// clang-format on
