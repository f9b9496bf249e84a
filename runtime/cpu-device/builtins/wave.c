// What kernels call once for a whole wave: barriers, calls, clocks and the launch's description.
#include "execute/crash.h"
#include "execute/group.h"

#define WAVE(type, name) EXPORT type __cpu_device_wave_##name

// Around a call to a device function.
WAVE(void, enter)(void) {
  struct wave *wave = this_wave;
  if (!has_stack_for_call())
    abort_kernel("overflowed its stack");
  if (wave->calls.depth < KEPT_CALLS)
    wave->calls.locations[wave->calls.depth] = wave->visible.location;
  ++wave->calls.depth;
}

WAVE(void, leave)(void) {
  --this_wave->calls.depth;
}

WAVE(void, yield)(void) {
  let_others_run();
}

WAVE(void, s_sleep)(void) {
  let_others_run();
}

WAVE(void, s_barrier)(void) {
  wait_at_barrier();
}

static struct reduction reduce_at_barrier(uint32_t value) {
  struct group *group = this_group();
  group->arriving.sum += value;
  group->arriving.any_ones |= value;
  group->arriving.any_zeros |= ~value;
  wait_at_barrier();
  return group->arrived;
}

WAVE(uint32_t, group_add)(uint32_t value) {
  return reduce_at_barrier(value).sum;
}

WAVE(uint32_t, group_or)(uint32_t value) {
  return reduce_at_barrier(value).any_ones;
}

WAVE(uint32_t, group_and)(uint32_t value) {
  return ~reduce_at_barrier(value).any_zeros;
}

WAVE(int, grid_is_valid)(void) {
  return this_group()->grid->launch.cooperative;
}

WAVE(void, grid_sync)(void) {
  const struct launch *launch = &this_group()->grid->launch;
  if (!launch->cooperative)
    fatal("%s synchronises its grid; start it with hipLaunchCooperativeKernel",
          launch->kernel->demangled_name);
  this_group()->wants_grid_barrier = true;
  wait_at_barrier();
}

// The device's clock rate is 1 GHz.
WAVE(uint64_t, s_memtime)(void) {
  return now_ns();
}

// This one runs at 100 MHz on every card.
WAVE(uint64_t, s_memrealtime)(void) {
  return now_ns() / 10;
}

WAVE(uint32_t, groupstaticsize)(void) {
  return this_group()->grid->launch.module->shared_bytes;
}

WAVE(const void *, kernarg_segment_ptr)(void) {
  return this_group()->grid->launch.arguments;
}

// The start of an HSA dispatch packet, which __builtin_amdgcn_grid_size_x and its kin read.
WAVE(const void *, dispatch_ptr)(void) {
  static _Thread_local struct {
    uint16_t header, setup, group_size[3], unused;
    uint32_t grid_size[3];
  } packet;
  const struct cpu_group *group = &this_group()->visible;
  for (int axis = 0; axis < 3; ++axis) {
    packet.group_size[axis] = group->size[axis];
    packet.grid_size[axis] = group->size[axis] * group->count[axis];
  }
  return &packet;
}

// The start of the hidden arguments of code object version 5.
WAVE(const void *, implicitarg_ptr)(void) {
  static _Thread_local struct {
    uint32_t group_count[3];
    uint16_t group_size[3], remainder[3];
  } hidden;
  const struct cpu_group *group = &this_group()->visible;
  for (int axis = 0; axis < 3; ++axis) {
    hidden.group_count[axis] = group->count[axis];
    hidden.group_size[axis] = group->size[axis];
  }
  return &hidden;
}
