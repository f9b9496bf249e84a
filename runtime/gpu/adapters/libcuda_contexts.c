// libcuda's calls on contexts, streams and events.
#include "gpu/adapters/libcuda_contexts.h"

#include "gpu/adapters/device_wrappers.h"

#define API_VERSIONS (&libcuda)

void *current_context(void) {
  static int (*_Atomic get)(void **context);
  if (!get)
    get = api_find(&libcuda, "CtxGetCurrent");
  void *context = NULL;
  return get && !get(&context) ? context : NULL;
}

// NULL unless it is in use, since asking for it would start it.
static void *primary_context(int device) {
  int (*get_state)(int, unsigned *, int *) = api_find(&libcuda, "DevicePrimaryCtxGetState");
  int (*retain)(void **, int) = api_find(&libcuda, "DevicePrimaryCtxRetain");
  int (*release)(int) = api_find(&libcuda, "DevicePrimaryCtxRelease_v2");
  unsigned flags;
  int is_active = 0;
  void *context = NULL;
  if (!get_state || !retain || !release || get_state(device, &flags, &is_active) || !is_active ||
      retain(&context, device))
    return NULL;
  release(device);
  return context;
}

// clang-format off
DESTROY_STREAM(cuStreamDestroy_v2)

WAIT_FOR_DEVICE(cuCtxSynchronize)
SYNCHRONIZE(cuCtxSynchronize_v2, !context || context == current_context() ? memory_device_waited(API) : (void)0,
            (void *, context))
WAIT_FOR_STREAM(cuStreamSynchronize, SHARED)
WAIT_FOR_STREAM(cuStreamSynchronize_ptsz, PER_THREAD)
WAIT_FOR_EVENT(cuEventSynchronize)

// These tend to start the driver, or to make it allocate.
DRIVER_CALL_ONLY(cuInit, (unsigned, flags))
DRIVER_CALL_ONLY(cuDevicePrimaryCtxRetain, (void **, context), (int, device))
DRIVER_CALL_ONLY(cuCtxCreate_v2, (void **, context), (unsigned, flags), (int, device))
DRIVER_CALL_ONLY(cuCtxCreate_v3, (void **, context), (void *, affinities), (int, count), (unsigned, flags),
                 (int, device))
DRIVER_CALL_ONLY(cuCtxCreate_v4, (void **, context), (void *, params), (unsigned, flags), (int, device))
DRIVER_CALL_ONLY(cuModuleLoad, (void **, module), (const char *, path))
DRIVER_CALL_ONLY(cuModuleLoadData, (void **, module), (const void *, image))
DRIVER_CALL_ONLY(cuStreamCreate, (void **, stream), (unsigned, flags))
DRIVER_CALL_ONLY(cuEventCreate, (void **, event), (unsigned, flags))

// cudaDeviceReset takes the buffers that were made through libcuda too.
#undef IS_RECORDED
#define IS_RECORDED(call) true
#undef NOTE_RESULT
#define NOTE_RESULT(call, result)
#define END_CONTEXT(name, ended, ...) \
  INTERPOSE(int, API_NOT_FOUND, name, struct buffer_owner, \
            (__builtin_unwind_init(), state = (struct buffer_owner){.context = (ended)}, \
             memory_resetting(state, call.site)), \
            if (!result) memory_reset(state, call.site), __VA_ARGS__)
END_CONTEXT(cuCtxDestroy_v2, context, (void *, context))
END_CONTEXT(cuDevicePrimaryCtxReset_v2, primary_context(device), (int, device))
// clang-format on
