// Fills in the table of calls, and keeps our own use of it out of the program's sight.
#include "gpu/common/api.h"

#include "gpu/common/find_function.h"

#include <string.h>

// Its captures may begin in a runtime's calls.
struct api libcuda = {"cu", NULL, CUDA_WAVE_SIZE, CUDA_UNIT_COUNT, .has_captured = true};

static THREAD_LOCAL unsigned own_calls_depth;

static int missing_call(void) {
  return API_NOT_FOUND;
}

void *api_function(const struct api *api, const char *name) {
  const void *landmark = api->landmark;
  return landmark ? find_function_beside(landmark, api->landmark_name, name) : find_function(name);
}

void *api_find(const struct api *api, const char *suffix) {
  char name[64];
  memcpy(stpcpy(name, api->prefix), suffix, strlen(suffix) + 1);
  return api_function(api, name);
}

static void *find_call(const struct api *api, const char *suffix) {
  void *found = api_find(api, suffix);
  return found ? found : (void *)missing_call;
}

#define RESOLVE_CALL(member, name, ...) calls.member = find_call(api, #name);

static struct api_calls runtime_calls(const struct api *api) {
  struct api_calls calls = {0};
  API_CALLS(RESOLVE_CALL)
  API_HIP_CALLS(RESOLVE_CALL)
  calls.time_next = api_function(api, "__cpu_device_time_next");
  return calls;
}

static struct api_calls libcuda_calls(const struct api *api) {
  struct api_calls calls = {0};
#define LEAVE_OUT(member, ...) calls.member = (void *)missing_call;
  API_CALLS(LEAVE_OUT)
  API_HIP_CALLS(LEAVE_OUT)
  RESOLVE_CALL(get_device, CtxGetDevice)
  RESOLVE_CALL(device_attribute, DeviceGetAttribute)
  RESOLVE_CALL(device_view, MemHostGetDevicePointer_v2)
  RESOLVE_CALL(is_capturing, StreamIsCapturing)
  RESOLVE_CALL(function_name, FuncGetName)
  RESOLVE_CALL(kernel_name, KernelGetName)
  return calls;
}

// Two threads may do this at once: both store the same values.
const struct api_calls *api_calls(struct api *api) {
  if (UNLIKELY(!api->is_resolved)) {
    api->calls = api == &libcuda ? libcuda_calls(api) : runtime_calls(api);
    api->is_resolved = true;
  }
  return &api->calls;
}

int api_device(struct api *api, void *stream) {
  const struct api_calls *calls = api_calls(api);
  bool is_default = !stream || stream == API_LEGACY_STREAM || stream == API_PER_THREAD_STREAM;
  int device = is_default ? API_NOT_FOUND : calls->stream_device(stream);
  if ((device < 0 || device == API_NOT_FOUND) && calls->get_device(&device))
    return 0;
  return device;
}

bool api_is_capturing(struct api *api, void *stream) {
  if (!api->has_captured)
    return false;
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  int status = 0;
  api->calls.is_capturing(stream, &status);
  own_calls_end(&own);
  return status;
}

const char *api_kernel_name(struct api *api, const void *handle) {
  const struct api_calls *calls = api_calls(api);
  const char *name = NULL;
  if (!handle || !calls->function_name)
    return NULL;
  return !calls->function_name(&name, handle) || !calls->kernel_name(&name, handle) ? name : NULL;
}

const char *api_error_name(const struct api *api, int error) {
  void *function = api_find(api, "GetErrorName");
  const char *name = NULL;
  if (function && api == &libcuda)
    ((int (*)(int, const char **))function)(error, &name);
  else if (function)
    name = ((const char *(*)(int))function)(error);
  return name;
}

struct own_calls own_calls_begin(struct api *api, int device) {
  own_calls_depth++;
  const struct api_calls *calls = api_calls(api);
  struct own_calls own = {api, calls->peek_error(), API_CAPTURE_RELAXED, CURRENT_DEVICE, false};
  own.is_relaxed = api->has_captured && !calls->exchange_capture_mode(&own.capture_mode);
  int current;
  if (device != CURRENT_DEVICE && !calls->get_device(&current) && current != device &&
      !calls->set_device(device))
    own.device_before = current;
  return own;
}

void own_calls_end(struct own_calls *own) {
  const struct api_calls *calls = &own->api->calls;
  if (own->device_before != CURRENT_DEVICE)
    calls->set_device(own->device_before);
  if (own->is_relaxed)
    calls->exchange_capture_mode(&own->capture_mode);
  if (!own->error_before)
    calls->take_error();
  own_calls_depth--;
}

bool in_own_calls(void) {
  return own_calls_depth;
}
