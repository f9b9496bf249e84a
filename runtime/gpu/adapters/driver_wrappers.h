// The calls on memory that HIP shares with CUDA's driver API, and not with its runtime API.
#pragma once

#include "gpu/adapters/memory_wrappers.h"

struct array_format {
  int format;
  unsigned channels;
};
struct array_2d {
  size_t width, height;
  struct array_format element;
};
struct array_3d {
  struct extent size;
  struct array_format element;
};

// 0 for a compressed or planar format.
static inline uint64_t element_bytes(struct array_format element) {
  enum { UINT8 = 1, UINT16, UINT32, INT8 = 8, INT16, INT32, HALF = 16, FLOAT = 32 };
  enum { FIRST_NORMALISED = 0xc0, LAST_NORMALISED = 0xcb };
  int format = element.format;
  // They come in threes, for 1, 2 and 4 channels, and the threes have 8 and 16 bits in turn.
  if (format >= FIRST_NORMALISED && format <= LAST_NORMALISED)
    return (uint64_t)element.channels << (format - FIRST_NORMALISED) / 3 % 2;
  if (format == UINT8 || format == INT8)
    return element.channels;
  if (format == UINT16 || format == INT16 || format == HALF)
    return 2 * element.channels;
  return format == UINT32 || format == INT32 || format == FLOAT ? 4 * element.channels : 0;
}

struct typed_end {
  int type;
  const char *host, *device;
  const void *array;
};
struct copy_2d_end {
  size_t x, y;
  struct typed_end memory;
  size_t pitch;
};
struct copy_2d {
  struct copy_2d_end from, to;
  size_t width, height;
};

#define ARRAY_CREATED(size, levels)                                                                \
  array_allocated(API, call.site, *out, element_bytes(shape->element), size, levels)
#define CREATE_ARRAY(name)                                                                         \
  AFTER(name, ARRAY_CREATED(PLANE(shape->width, shape->height), 1), (void **, out),                \
        (const struct array_2d *, shape))
#define CREATE_ARRAY_3D(name)                                                                      \
  AFTER(name, ARRAY_CREATED(shape->size, 1), (void **, out), (const struct array_3d *, shape))

#define MAP_MEMORY(name)                                                                           \
  AFTER(name, ALLOCATED(MEMORY_MAPPED, address, bytes, NULL), (void *, address), (size_t, bytes),  \
        (size_t, offset), (void *, handle), (unsigned long long, flags))
#define UNMAP_MEMORY(name)                                                                         \
  AFTER(name, memory_unmapped(call.site, address, bytes), (void *, address), (size_t, bytes))

#define COPY_INTO_ARRAY(name, timing)                                                              \
  timing(name, COPIED(IN_ARRAY(to), AT(from), LINE(bytes)), (void *, to), (size_t, offset),        \
         (const void *, from), (size_t, bytes))
#define COPY_OUT_OF_ARRAY(name, timing)                                                            \
  timing(name, COPIED(AT(to), IN_ARRAY(from), LINE(bytes)), (void *, to), (const void *, from),    \
         (size_t, offset), (size_t, bytes))
#define COPY_ARRAY_TO_ARRAY(name, timing)                                                          \
  timing(name, COPIED(IN_ARRAY(to), IN_ARRAY(from), LINE(bytes)), (void *, to),                    \
         (size_t, to_offset), (const void *, from), (size_t, from_offset), (size_t, bytes))

#define SIGNAL(name, Value, ...)                                                                   \
  AFTER(name, memory_flag(address, PROF_USE_UNSEEN), (void *, stream), (void *, address),          \
        (Value, value), (unsigned, flags), ##__VA_ARGS__)
