// The parameters of a copy in three dimensions, which the runtimes of HIP and CUDA lay out alike.
#pragma once

#include "gpu/buffers/memory.h"

struct pitched {
  char *address;
  size_t pitch, width, height;
};
struct position {
  size_t x, y, z;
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
static inline struct transfer transfer_of_3d(const struct copy_3d *copy) {
  struct extent extent = copy->extent;
  extent.width *= array_element_bytes(copy->to.array ? copy->to.array : copy->from.array);
  return (struct transfer){endpoint_3d(&copy->to), endpoint_3d(&copy->from), .extent = extent};
}

// CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER. All widths are in bytes.
enum libcuda_memory { LIBCUDA_HOST = 1, LIBCUDA_ARRAY = 3 };
struct libcuda_3d_end {
  struct position at;
  size_t level;
  int type;
  const char *host, *device;
  const void *array, *context;
  size_t pitch, height;
};
struct libcuda_3d {
  struct libcuda_3d_end from, to;
  struct extent extent;
};

static inline struct copy_endpoint libcuda_endpoint(const struct libcuda_3d_end *end) {
  char *address = (char *)(end->type == LIBCUDA_HOST ? end->host : end->device);
  return endpoint_3d(&(struct copy_3d_end){end->type == LIBCUDA_ARRAY ? end->array : NULL,
                                           end->at,
                                           {address, end->pitch, .height = end->height}});
}

static inline struct transfer transfer_of_libcuda_3d(const struct libcuda_3d *copy) {
  return (struct transfer){libcuda_endpoint(&copy->to), libcuda_endpoint(&copy->from),
                           .extent = copy->extent};
}
