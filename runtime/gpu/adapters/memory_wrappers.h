// The allocations, copies and sets whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/wrappers.h"
#include "gpu/buffers/memory.h"

struct pitched {
  char *address;
  size_t pitch, width, height;
};
struct position {
  size_t x, y, z;
};
struct channel_format {
  int bits[4], kind;
};
struct copy_3d_end {
  const void *array;
  struct position at;
  struct pitched memory;
};
struct copy_3d {
  struct copy_3d_end from, to;
  struct extent extent;
};
struct copy_3d_peer {
  struct copy_3d_end from;
  int from_device;
  struct copy_3d_end to;
  int to_device;
  struct extent extent;
};

static inline struct copy_endpoint endpoint_3d(const struct copy_3d_end *end) {
  const struct pitched *memory = &end->memory;
  uint64_t slice_pitch = memory->pitch * memory->height;
  uintptr_t offset = end->at.z * slice_pitch + end->at.y * memory->pitch + end->at.x;
  return (struct copy_endpoint){(void *)((uintptr_t)memory->address + offset), memory->pitch,
                                end->array, slice_pitch};
}

// With an array at either end, the width is in its elements.
static inline void copied_3d(struct api *api, const struct copy_3d_end *to,
                             const struct copy_3d_end *from, struct extent extent, void *stream) {
  extent.width *= array_element_bytes(to->array ? to->array : from->array);
  memory_copied(api, endpoint_3d(to), endpoint_3d(from), extent, stream);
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
#define ALLOCATE_ASYNC(name, ...)                                                                  \
  AFTER(name, ALLOCATED(MEMORY_DEVICE, *out, bytes, stream), (void **, out), (size_t, bytes),      \
        ##__VA_ARGS__, (void *, stream))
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
#define FREE(name, ...)                                                                            \
  FREE_WRAPPER(name, block_close_begin(call.site, (uintptr_t)address), (void *, address),          \
               ##__VA_ARGS__)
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
#define IN_ARRAY(handle) ((struct copy_endpoint){.array = (handle)})
#define LINE(bytes) ((struct extent){bytes, 1, 1})
#define PLANE(width, height) ((struct extent){width, height, 1})
#define COPIED(to, from, extent) memory_copied(API, to, from, extent, queue)
#define KIND (int, kind)

#define COPY(name, timing, ...)                                                                    \
  timing(name, COPIED(AT(to), AT(from), LINE(bytes)), (void *, to), (const void *, from),          \
         (size_t, bytes), ##__VA_ARGS__)
#define COPY_PEER(name, timing)                                                                    \
  timing(name, COPIED(AT(to), AT(from), LINE(bytes)), (void *, to), (int, to_device),              \
         (const void *, from), (int, from_device), (size_t, bytes))
#define COPY_TO_SYMBOL(name, timing)                                                               \
  timing(name, COPIED(AT(NULL), AT(from), LINE(bytes)), (const void *, symbol),                    \
         (const void *, from), (size_t, bytes), (size_t, offset), KIND)
#define COPY_FROM_SYMBOL(name, timing)                                                             \
  timing(name, COPIED(AT(to), AT(NULL), LINE(bytes)), (void *, to), (const void *, symbol),        \
         (size_t, bytes), (size_t, offset), KIND)
#define COPY_2D(name, timing)                                                                      \
  timing(name, COPIED(ROWS(to, to_pitch), ROWS(from, from_pitch), PLANE(width, height)),           \
         (void *, to), (size_t, to_pitch), (const void *, from), (size_t, from_pitch),             \
         (size_t, width), (size_t, height), KIND)
#define COPY_3D(name, timing, Parameters)                                                          \
  timing(name, copied_3d(API, &copy->to, &copy->from, copy->extent, queue),                        \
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
  timing(name, memory_set(API, AT(to), LINE(count *(unit_bytes)), queue), (void *, to),            \
         (Value, value), (size_t, count))
#define SET_2D(name, timing, Value, unit_bytes)                                                    \
  timing(name, memory_set(API, ROWS(to, pitch), PLANE(width *(unit_bytes), height), queue),        \
         (void *, to), (size_t, pitch), (Value, value), (size_t, width), (size_t, height))
#define SET_3D(name, timing)                                                                       \
  timing(name, memory_set(API, endpoint_3d(&(struct copy_3d_end){.memory = to}), size, queue),     \
         (struct pitched, to), (int, value), (struct extent, size))
