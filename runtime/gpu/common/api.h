// The one small table of calls through which the runtime drives a GPU. HIP and CUDA give these the
// same names after their prefix, the same signatures and the same constants.
#pragma once

#include "base/compiler.h"

enum {
  API_SHUTTING_DOWN = 4, // hipErrorDeinitialized, cudaErrorCudartUnloading
  API_NOT_FOUND = 302,   // ErrorSharedObjectSymbolNotFound
  API_NOT_READY = 600,
  API_PEER_ALREADY_ENABLED = 704,
  API_GRAPH_NOT_UPDATED = 910,
  API_HOST_TO_DEVICE = 1,
  API_DEVICE_TO_HOST = 2,
  API_REGISTER_FOR_ALL_DEVICES = 1,
  API_CAPTURE_RELAXED = 2,
  API_STREAM_NON_BLOCKING = 1,
  API_SCRATCH_BYTES_OFFSET = 16, // In a kernel's attributes.
};

// Where they differ: two device attributes, and two members of the kernel's attributes.
enum { HIP_WAVE_SIZE = 87, HIP_UNIT_COUNT = 63, HIP_SHARED_BYTES_OFFSET = 48 };
enum { CUDA_WAVE_SIZE = 10, CUDA_UNIT_COUNT = 16, CUDA_SHARED_BYTES_OFFSET = 0 };
enum { HIP_REGISTERS_OFFSET = 32, CUDA_REGISTERS_OFFSET = 28 };

#define API_LEGACY_STREAM ((void *)1)
#define API_PER_THREAD_STREAM ((void *)2)

// Each returns 0 or an error. One that the library lacks returns API_NOT_FOUND.
#define API_CALLS(X)                                                                               \
  X(get_device, GetDevice, int *device)                                                            \
  X(set_device, SetDevice, int device)                                                             \
  X(device_attribute, DeviceGetAttribute, int *value, int attribute, int device)                   \
  X(allocate, Malloc, void **address, size_t bytes)                                                \
  X(register_host, HostRegister, void *address, size_t bytes, unsigned flags)                      \
  X(device_view, HostGetDevicePointer, void **view, void *address, unsigned flags)                 \
  X(copy, MemcpyAsync, void *to, const void *from, size_t bytes, int kind, void *stream)           \
  X(set, MemsetAsync, void *to, int value, size_t bytes, void *stream)                             \
  X(symbol_address, GetSymbolAddress, void **address, const void *symbol)                          \
  X(kernel_attributes, FuncGetAttributes, void *attributes, const void *kernel)                    \
  X(create_stream, StreamCreateWithFlags, void **stream, unsigned flags)                           \
  X(wait_for_stream, StreamSynchronize, void *stream)                                              \
  X(wait_for_device, DeviceSynchronize, void)                                                      \
  X(create_event, EventCreateWithFlags, void **event, unsigned flags)                              \
  X(record_event, EventRecord, void *event, void *stream)                                          \
  X(elapsed_ms, EventElapsedTime, float *ms, void *start, void *stop)                              \
  X(is_capturing, StreamIsCapturing, void *stream, int *status)                                    \
  X(exchange_capture_mode, ThreadExchangeStreamCaptureMode, int *mode)                             \
  X(peek_error, PeekAtLastError, void)                                                             \
  X(take_error, GetLastError, void)

// Only HIP has these by these names.
#define API_HIP_CALLS(X)                                                                           \
  X(module_variable, ModuleGetGlobal, void **address, size_t *bytes, void *module, const char *)   \
  X(module_attribute, FuncGetAttribute, int *value, int attribute, void *function)                 \
  X(stream_device, GetStreamDeviceId, void *stream) /* Returns the device. */

struct api_calls {
#define DECLARE_CALL(member, name, ...) int (*member)(__VA_ARGS__);
  API_CALLS(DECLARE_CALL)
  API_HIP_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
  void (*time_next)(void *node, volatile uint64_t *times); // NULL except on the CPU device.
  // Only libcuda has these, one for each of its two kinds of handle.
  int (*function_name)(const char **name, const void *function);
  int (*kernel_name)(const char **name, const void *kernel);
};

// One version of a runtime, or libcuda.
struct api {
  const char *prefix;
  const char *landmark_name; // A function that every version has. NULL for libcuda, which has one.
  int wave_size_attribute, unit_count_attribute;
  size_t shared_bytes_offset, registers_offset; // In what kernel_attributes fills in.

  const void *_Atomic landmark; // That function in this version.
  atomic_bool has_captured;     // Until the first capture begins, no stream needs asking.
  atomic_bool is_resolved;
  struct api_calls calls;
  const struct graph_calls *_Atomic graph_calls;
};

// CUDA's driver API. The runtime only asks it questions, and counts nothing through it.
extern struct api libcuda;

const struct api_calls *api_calls(struct api *api);

// This version's function, by its whole name or by what follows the prefix. NULL if it has none.
void *api_function(const struct api *api, const char *name);
void *api_find(const struct api *api, const char *suffix);

// The device that runs this stream's work; the current one for a null stream.
int api_device(struct api *api, void *stream);

// Whether work that is sent to the stream goes into a graph, and does not run now.
bool api_is_capturing(struct api *api, void *stream);

// The name of a kernel that was not registered, or NULL.
const char *api_kernel_name(struct api *api, const void *handle);

// NULL if the library has none for it.
const char *api_error_name(const struct api *api, int error);

// Put the runtime's own calls between own_calls_begin and own_calls_end. They then leave no error
// behind, and break no capture.
struct own_calls {
  struct api *api;
  int error_before, capture_mode, device_before;
  bool is_relaxed;
};
enum { CURRENT_DEVICE = -1 };
struct own_calls own_calls_begin(struct api *api, int device);
void own_calls_end(struct own_calls *own);

// Whether this thread is between the two.
bool in_own_calls(void);
