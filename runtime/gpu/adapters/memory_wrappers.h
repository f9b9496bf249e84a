// The allocations, copies and sets whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/wrappers.h"
#include "gpu/buffers/waits.h"
#include "gpu/graph/origins.h"
#include "gpu/launch/kernels.h"

struct channel_format {
  int bits[4], kind;
};

// What a capturing stream is given happens when its graph is launched.

static inline void queue_transfer(struct api *api, struct transfer transfer, void *stream) {
  if (!stream || !api_is_capturing(api, stream)) {
    transfer.stream = stream_key(stream);
    memory_transferred(&transfer);
    return;
  }
  origin_capture_transfer(api, stream, transfer);
  // The launch may not be followed.
  block_note_host_copy((uintptr_t)transfer.from.address);
  block_note_host_copy((uintptr_t)transfer.to.address);
}

static inline struct copy_endpoint in_symbol(struct api *api, const void *symbol, size_t offset) {
  char *address = symbol_on_device(api, symbol);
  return (struct copy_endpoint){.address = address ? address + offset : NULL};
}

static inline void queue_allocation(struct api *api, const struct call_site *site,
                                    const void *address, uint64_t bytes, void *stream) {
  if (api_is_capturing(api, stream))
    origin_capture_allocation(api, stream, site);
  else
    memory_allocated(api, site, MEMORY_DEVICE, address, bytes, stream);
}

static inline void array_allocated(struct api *api, const struct call_site *site, const void *array,
                                   uint64_t element_bytes, struct extent extent, unsigned levels) {
  uint64_t elements = 0;
  for (unsigned level = 0; level < max_u64(levels, 1) && level < 64; level++)
    elements += max_u64(extent.width >> level, 1) * max_u64(extent.height >> level, 1) *
                max_u64(extent.depth >> level, 1);
  array_set_element_bytes(array, element_bytes);
  memory_allocated(api, site, MEMORY_ARRAY, array, elements * element_bytes, NULL);
}

static inline uint64_t format_bytes(const struct channel_format *format) {
  return (format->bits[0] + format->bits[1] + format->bits[2] + format->bits[3]) / 8;
}

// Allocations.

#define ALLOCATED(kind, address, bytes, stream)                                                    \
  memory_allocated(API, call.site, kind, address, bytes, stream)
#define ALLOCATE(name, kind, ...)                                                                  \
  AFTER(name, ALLOCATED(kind, *out, bytes, NULL), (void **, out), (size_t, bytes), ##__VA_ARGS__)
#define ALLOCATE_ASYNC(name, stream_mapping, ...)                                                  \
  AFTER(name, queue_allocation(API, call.site, *out, bytes, stream_mapping(stream)),               \
        (void **, out), (size_t, bytes), ##__VA_ARGS__, (void *, stream))
#define ALLOCATE_PITCHED(name, ...)                                                                \
  AFTER(name, ALLOCATED(MEMORY_DEVICE, *out, height **pitch, NULL), (void **, out),                \
        (size_t *, pitch), (size_t, width), (size_t, height), ##__VA_ARGS__)
#define ALLOCATE_3D(name)                                                                          \
  AFTER(name, ALLOCATED(MEMORY_DEVICE, out->address, out->pitch *size.height *size.depth, NULL),   \
        (struct pitched *, out), (struct extent, size))
#define ARRAY_WRAPPER(name, size, levels, ...)                                                     \
  AFTER(name, array_allocated(API, call.site, *out, format_bytes(format), size, levels),           \
        (void **, out), (const struct channel_format *, format), __VA_ARGS__, (unsigned, flags))
#define ALLOCATE_ARRAY(name)                                                                       \
  ARRAY_WRAPPER(name, PLANE(width, height), 1, (size_t, width), (size_t, height))
#define ALLOCATE_ARRAY_3D(name) ARRAY_WRAPPER(name, size, 1, (struct extent, size))
#define ALLOCATE_MIPMAP(name)                                                                      \
  ARRAY_WRAPPER(name, size, levels, (struct extent, size), (unsigned, levels))
#define REGISTER_HOST(name)                                                                        \
  AFTER(name, ALLOCATED(MEMORY_REGISTERED, address, bytes, NULL), (void *, address),               \
        (size_t, bytes), (unsigned, flags))

// As the runtime shuts down it refuses frees, and takes all memory with it.
#define FREE_WRAPPER(name, before, ...)                                                            \
  INTERPOSE(int, API_NOT_FOUND, name, struct block *, state = before,                              \
            block_close_end(call.site, state, !result || result == API_SHUTTING_DOWN),             \
            __VA_ARGS__)
#define FREE(name)                                                                                 \
  FREE_WRAPPER(name, block_close_begin(call.site, (uintptr_t)address), (void *, address))
#define FREE_ASYNC(name, stream_mapping)                                                           \
  FREE_WRAPPER(name,                                                                               \
               api_is_capturing(API, stream_mapping(stream))                                       \
                   ? NULL                                                                          \
                   : block_close_begin(call.site, (uintptr_t)address),                             \
               (void *, address), (void *, stream))
#define FREE_ARRAY(name)                                                                           \
  FREE_WRAPPER(name, block_close_begin(call.site, (uintptr_t)array), (void *, array))
#define SHARE(name) AFTER(name, memory_shared(address), (void *, handle), (void *, address))
#define ADVISE(name, ...)                                                                          \
  AFTER(name, memory_flag(address, PROF_USE_ADVISED), (const void *, address), (size_t, bytes),    \
        __VA_ARGS__)

// Copies and sets. Each takes the macro that ends its parameters: SYNCHRONOUS, ON_STREAM or
// ON_PER_THREAD_STREAM.

#define SYNCHRONOUS(name, record, ...) AFTER(name, WITH_STREAM(NULL, record), __VA_ARGS__)
#define ON_STREAM(name, record, ...)                                                               \
  AFTER(name, WITH_STREAM(stream, record), __VA_ARGS__, (void *, stream))
#define ON_PER_THREAD_STREAM(name, record, ...)                                                    \
  AFTER(name, WITH_STREAM(PER_THREAD(stream), record), __VA_ARGS__, (void *, stream))
#define WITH_STREAM(stream, record)                                                                \
  {                                                                                                \
    __attribute__((unused)) void *queue = stream;                                                  \
    record;                                                                                        \
  }

#define AT(where) ((struct copy_endpoint){.address = (where)})
#define ROWS(where, step) ((struct copy_endpoint){.address = (where), .pitch = (step)})
#define IN_SYMBOL in_symbol(API, symbol, offset)
#define IN_ARRAY(handle) ((struct copy_endpoint){.array = (handle)})
#define LINE(bytes) ((struct extent){bytes, 1, 1})
#define PLANE(width, height) ((struct extent){width, height, 1})
#define COPY_OF(target, source, size) ((struct transfer){target, source, .extent = (size)})
#define COPIED(to, from, extent) queue_transfer(API, COPY_OF(to, from, extent), queue)
#define WAS_SET(target, size)                                                                      \
  queue_transfer(API, (struct transfer){target, .extent = (size), .is_set = true}, queue)
#define KIND (int, kind)

#define COPY(name, timing, ...)                                                                    \
  timing(name, COPIED(AT(to), AT(from), LINE(bytes)), (void *, to), (const void *, from),          \
         (size_t, bytes), ##__VA_ARGS__)
#define COPY_PEER(name, timing)                                                                    \
  timing(name, COPIED(AT(to), AT(from), LINE(bytes)), (void *, to), (int, to_device),              \
         (const void *, from), (int, from_device), (size_t, bytes))
#define COPY_TO_SYMBOL(name, timing)                                                               \
  timing(name, COPIED(IN_SYMBOL, AT(from), LINE(bytes)), (const void *, symbol),                   \
         (const void *, from), (size_t, bytes), (size_t, offset), KIND)
#define COPY_FROM_SYMBOL(name, timing)                                                             \
  timing(name, COPIED(AT(to), IN_SYMBOL, LINE(bytes)), (void *, to), (const void *, symbol),       \
         (size_t, bytes), (size_t, offset), KIND)
#define COPY_2D(name, timing)                                                                      \
  timing(name, COPIED(ROWS(to, to_pitch), ROWS(from, from_pitch), PLANE(width, height)),           \
         (void *, to), (size_t, to_pitch), (const void *, from), (size_t, from_pitch),             \
         (size_t, width), (size_t, height), KIND)
#define COPY_3D(name, timing, Parameters)                                                          \
  timing(name,                                                                                     \
         queue_transfer(                                                                           \
             API, transfer_of_3d(&(struct copy_3d){copy->from, copy->to, copy->extent}), queue),   \
         (const struct Parameters *, copy))
#define COPY_TO_ARRAY(name, timing)                                                                \
  timing(name, COPIED(IN_ARRAY(to), AT(from), LINE(bytes)), (void *, to), (size_t, x),             \
         (size_t, y), (const void *, from), (size_t, bytes), KIND)
#define COPY_FROM_ARRAY(name, timing)                                                              \
  timing(name, COPIED(AT(to), IN_ARRAY(from), LINE(bytes)), (void *, to), (const void *, from),    \
         (size_t, x), (size_t, y), (size_t, bytes), KIND)
#define COPY_2D_TO_ARRAY(name, timing)                                                             \
  timing(name, COPIED(IN_ARRAY(to), ROWS(from, pitch), PLANE(width, height)), (void *, to),        \
         (size_t, x), (size_t, y), (const void *, from), (size_t, pitch), (size_t, width),         \
         (size_t, height), KIND)
#define COPY_2D_FROM_ARRAY(name, timing)                                                           \
  timing(name, COPIED(ROWS(to, pitch), IN_ARRAY(from), PLANE(width, height)), (void *, to),        \
         (size_t, pitch), (const void *, from), (size_t, x), (size_t, y), (size_t, width),         \
         (size_t, height), KIND)
#define COPY_BETWEEN_ARRAYS(name, timing, extent, ...)                                             \
  timing(name, COPIED(IN_ARRAY(to), IN_ARRAY(from), extent), (void *, to), (size_t, to_x),         \
         (size_t, to_y), (const void *, from), (size_t, from_x), (size_t, from_y), __VA_ARGS__,    \
         KIND)
#define COPY_2D_BETWEEN_ARRAYS(name, timing)                                                       \
  COPY_BETWEEN_ARRAYS(name, timing, PLANE(width, height), (size_t, width), (size_t, height))

// The batches' later parameters differ between versions; as many words as the longest has are
// passed on. They cannot be captured.
#define COPY_BATCH(name)                                                                           \
  SYNCHRONOUS(                                                                                     \
      name, for (size_t i = 0; i < count; i++) COPIED(AT(to[i]), AT(from[i]), LINE(bytes[i])),     \
      (void **, to), (void **, from), (size_t *, bytes), (size_t, count), (void *, attributes),    \
      (size_t *, indexes), (size_t, attribute_count), (void *, word), (void *, last_word))
#define COPY_3D_BATCH(name)                                                                        \
  AFTER(name, memory_changed_unseen(), (size_t, count), (void *, copies), (uintptr_t, word),       \
        (uintptr_t, next_word), (void *, last_word))

#define SET(name, timing, Value, unit_bytes)                                                       \
  timing(name, WAS_SET(AT(to), LINE(count *(unit_bytes))), (void *, to), (Value, value),           \
         (size_t, count))
#define SET_2D(name, timing, Value, unit_bytes)                                                    \
  timing(name, WAS_SET(ROWS(to, pitch), PLANE(width *(unit_bytes), height)), (void *, to),         \
         (size_t, pitch), (Value, value), (size_t, width), (size_t, height))
#define SET_3D(name, timing)                                                                       \
  timing(name, WAS_SET(endpoint_3d(&(struct copy_3d_end){.memory = to}), size),                    \
         (struct pitched, to), (int, value), (struct extent, size))
