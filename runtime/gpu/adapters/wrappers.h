// What all wrappers of HIP and CUDA functions are built from. The file that uses them defines API.
#pragma once

#include "gpu/adapters/interpose.h"
#include "gpu/common/api.h"

extern struct api hip_api, cuda_api;

// Some drivers make one call out of others.
#define IS_RECORDED(call) (call).is_outermost

// A `stream_mapping` is one of these. In some variants the null stream is the thread's own.
#define SHARED(stream) (stream)
#define PER_THREAD(stream) ((stream) ? (stream) : API_PER_THREAD_STREAM)

#define BEFORE(name, action, ...) INTERPOSE(int, API_NOT_FOUND, name, int, action, , __VA_ARGS__)
#define AFTER(name, action, ...)                                                                   \
  INTERPOSE(int, API_NOT_FOUND, name, int, , if (!result) action, __VA_ARGS__)

// A call that is not recorded. What the driver allocates inside it is still charged to it.
#define DRIVER_CALL_ONLY(name, ...) BEFORE(name, , __VA_ARGS__)

// The calls that tend to start the driver, or to make it allocate.
#define COMMON_DRIVER_CALLS(prefix)                                                                \
  DRIVER_CALL_ONLY(prefix##GetDeviceCount, (int *, count))                                         \
  DRIVER_CALL_ONLY(prefix##GetDevice, (int *, device))                                             \
  DRIVER_CALL_ONLY(prefix##SetDevice, (int, device))                                               \
  DRIVER_CALL_ONLY(prefix##GetDeviceProperties, (void *, properties), (int, device))               \
  DRIVER_CALL_ONLY(prefix##DeviceGetAttribute, (int *, value), (int, attribute), (int, device))    \
  DRIVER_CALL_ONLY(prefix##MemGetInfo, (size_t *, free_bytes), (size_t *, all_bytes))              \
  DRIVER_CALL_ONLY(prefix##GetSymbolAddress, (void **, address), (const void *, symbol))           \
  DRIVER_CALL_ONLY(prefix##FuncGetAttributes, (void *, attributes), (const void *, kernel))        \
  DRIVER_CALL_ONLY(prefix##StreamCreate, (void **, stream))                                        \
  DRIVER_CALL_ONLY(prefix##StreamCreateWithFlags, (void **, stream), (unsigned, flags))            \
  DRIVER_CALL_ONLY(prefix##StreamCreateWithPriority, (void **, stream), (unsigned, flags),         \
                   (int, rank))                                                                    \
  DRIVER_CALL_ONLY(prefix##EventCreate, (void **, event))                                          \
  DRIVER_CALL_ONLY(prefix##EventCreateWithFlags, (void **, event), (unsigned, flags))              \
  DRIVER_CALL_ONLY(prefix##EventRecord, (void *, event), (void *, stream))
