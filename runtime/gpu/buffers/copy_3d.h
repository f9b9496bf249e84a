// The parameters of a copy in three dimensions, which HIP and CUDA lay out alike.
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
