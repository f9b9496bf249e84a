// The calls on devices, streams and events whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/wrappers.h"
#include "gpu/buffers/memory.h"
#include "gpu/launch/describe.h"
#include "gpu/launch/timing_events.h"

static inline int before_reset(struct api *api, const struct call_site *site) {
  int device = api_device(api, NULL);
  timing_events_collect();
  device_resetting(api, device);
  memory_resetting((struct buffer_owner){api, device, NULL}, site);
  return device;
}

static inline void after_reset(struct api *api, const struct call_site *site, int device) {
  timing_events_forget(api, device);
  device_was_reset(api, device);
  memory_reset((struct buffer_owner){api, device, NULL}, site);
}

#define RESET(name)                                                                                \
  INTERPOSE(int, API_NOT_FOUND, name, int,                                                         \
            (__builtin_unwind_init(), state = before_reset(API, call.site)),                       \
            if (!result) after_reset(API, call.site, state), (void, ))

// Its handle may be another stream's as soon as the call returns.
#define DESTROY_STREAM(name) BEFORE(name, describe_forget_stream(stream), (void *, stream))

// A kernel's failure comes to light in these.
#define SYNCHRONIZE(name, waited, ...)                                                             \
  AFTER(name, (results_collect_with_driver(), timing_events_collect(), waited), __VA_ARGS__)
#define WAIT_FOR_DEVICE(name) SYNCHRONIZE(name, memory_device_waited(API), (void, ))
#define WAIT_FOR_STREAM(name, stream_mapping)                                                      \
  SYNCHRONIZE(name, memory_stream_waited(API, stream_mapping(stream)), (void *, stream))
#define WAIT_FOR_EVENT(name) SYNCHRONIZE(name, (void)0, (void *, event))

// A call that is not recorded. What the driver allocates inside it is still charged to it, and
// its failure is noted.
#define DRIVER_CALL_ONLY(name, ...) BEFORE(name, , __VA_ARGS__)

// The calls that tend to start the driver, or to make it allocate.
#define COMMON_DRIVER_CALLS(prefix)                                                                \
  DRIVER_CALL_ONLY(prefix##GetDeviceCount, (int *, count))                                         \
  DRIVER_CALL_ONLY(prefix##GetDevice, (int *, device))                                             \
  DRIVER_CALL_ONLY(prefix##SetDevice, (int, device))                                               \
  DRIVER_CALL_ONLY(prefix##GetDeviceProperties, (void *, properties), (int, device))               \
  DRIVER_CALL_ONLY(prefix##DeviceGetAttribute, (int *, value), (int, attribute), (int, device))    \
  DRIVER_CALL_ONLY(prefix##MemGetInfo, (size_t *, free_bytes), (size_t *, all_bytes))              \
  AFTER(prefix##GetSymbolAddress, symbol_on_device(API, symbol), (void **, address),               \
        (const void *, symbol))                                                                    \
  DRIVER_CALL_ONLY(prefix##FuncGetAttributes, (void *, attributes), (const void *, kernel))        \
  DRIVER_CALL_ONLY(prefix##StreamCreate, (void **, stream))                                        \
  DRIVER_CALL_ONLY(prefix##StreamCreateWithFlags, (void **, stream), (unsigned, flags))            \
  DRIVER_CALL_ONLY(prefix##StreamCreateWithPriority, (void **, stream), (unsigned, flags),         \
                   (int, rank))                                                                    \
  DRIVER_CALL_ONLY(prefix##EventCreate, (void **, event))                                          \
  DRIVER_CALL_ONLY(prefix##EventCreateWithFlags, (void **, event), (unsigned, flags))              \
  DRIVER_CALL_ONLY(prefix##EventRecord, (void *, event), (void *, stream))
