// What all wrappers of HIP and CUDA functions are built from. The file that uses them defines
// API_VERSIONS.
#pragma once

#include "gpu/adapters/interpose.h"
#include "gpu/common/failures.h"

extern struct api hip_versions[MAX_API_VERSIONS], cuda_versions[MAX_API_VERSIONS];

// In a wrapper: the runtime that the call goes to.
#define API call.api

// Some drivers make one call out of others, and libcudart makes its own out of libcuda's.
#define IS_RECORDED(call) (call).is_outermost

// A function that returns a pointer has no error to note.
#define NOTE_RESULT(call, result)                                                                  \
  if (_Generic(result, int: (result), default: 0))                                                 \
  failure_note((call).api, (call).site->api, (int)(intptr_t)(result))

// A `stream_mapping` is one of these. In some variants the null stream is the thread's own.
#define SHARED(stream) (stream)
#define PER_THREAD(stream) ((stream) ? (stream) : API_PER_THREAD_STREAM)

#define BEFORE(name, action, ...) INTERPOSE(int, API_NOT_FOUND, name, int, action, , __VA_ARGS__)
#define AFTER(name, action, ...)                                                                   \
  INTERPOSE(int, API_NOT_FOUND, name, int, , if (!result) action, __VA_ARGS__)
