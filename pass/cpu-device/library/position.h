// Where a work-item is in its wave, its group and the grid.
#pragma once

#include "primitives.h"

static READ_ONLY const struct cpu_group *this_group(void) {
  return (READ_ONLY const struct cpu_group *)this_wave()->group;
}

BUILTIN(uint32_t, get_local_id)(uint32_t axis) {
  uint32_t x = lane_element(this_wave()->item_id[0]), y = lane_element(this_wave()->item_id[1]),
           z = lane_element(this_wave()->item_id[2]);
  return (axis == 0) * x + (axis == 1) * y + (axis == 2) * z;
}

BUILTIN(uint32_t, get_group_id)(uint32_t axis) {
  return this_group()->id[axis];
}

BUILTIN(uint32_t, get_local_size)(uint32_t axis) {
  return this_group()->size[axis];
}

BUILTIN(uint32_t, get_num_groups)(uint32_t axis) {
  return this_group()->count[axis];
}

BUILTIN(uint32_t, get_global_size)(uint32_t axis) {
  return this_group()->size[axis] * this_group()->count[axis];
}

BUILTIN(uint32_t, get_global_id)(uint32_t axis) {
  return this_group()->size[axis] * this_group()->id[axis] + __cpu_library_get_local_id(axis);
}

#define AXIS(letter, axis)                                                                         \
  BUILTIN(uint32_t, workitem_id_##letter)(void) {                                                  \
    return __cpu_library_get_local_id(axis);                                                       \
  }                                                                                                \
  BUILTIN(uint32_t, workgroup_id_##letter)(void) {                                                 \
    return __cpu_library_get_group_id(axis);                                                       \
  }
AXIS(x, 0)
AXIS(y, 1)
AXIS(z, 2)

BUILTIN(uint32_t, lane_u32)(void) {
  return this_lane();
}

BUILTIN(uint32_t, wavefrontsize)(void) {
  return wave_size();
}

BUILTIN(uint32_t, unit)(void) {
  return this_group()->unit;
}

BUILTIN(char *, shared_base)(void) {
  return this_group()->shared;
}

// Of the hardware registers, only the compute unit's number in HW_ID has a meaning here.
BUILTIN(uint32_t, s_getreg)(uint32_t selector) {
  enum { HW_ID = 4, UNIT_SHIFT = 8, ENGINE_SHIFT = 13, UNITS_PER_ENGINE = 16 };
  uint32_t unit = this_group()->unit, offset = selector >> 6 & 31, width = (selector >> 11) + 1;
  uint32_t id = unit % UNITS_PER_ENGINE << UNIT_SHIFT | unit / UNITS_PER_ENGINE << ENGINE_SHIFT;
  return selector % 64 == HW_ID ? id >> offset & ((1ull << width) - 1) : 0;
}

// A cooperative launch spans one device, so the grid of grids is the grid. Cooperative groups
// choose their kind at run time, and so name these in kernels that never reach them.
void __cpu_device_wave_grid_sync(void);

BUILTIN(void, multi_grid_sync)(void) {
  __cpu_device_wave_grid_sync();
}

BUILTIN(int, multi_grid_is_valid)(void) {
  return false;
}

BUILTIN(uint32_t, multi_grid_num_grids)(void) {
  return 1;
}

BUILTIN(uint32_t, multi_grid_grid_rank)(void) {
  return 0;
}

static uint32_t volume(READ_ONLY const uint32_t *extent) {
  return extent[0] * extent[1] * extent[2];
}

BUILTIN(uint32_t, multi_grid_size)(void) {
  return volume(this_group()->count) * volume(this_group()->size);
}

BUILTIN(uint32_t, multi_grid_thread_rank)(void) {
  READ_ONLY const struct cpu_group *group = this_group();
  uint32_t index = (group->id[2] * group->count[1] + group->id[1]) * group->count[0] + group->id[0];
  return index * volume(group->size) + this_wave()->first_item + this_lane();
}
