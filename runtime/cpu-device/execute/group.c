// Runs one work-group. Its waves run one after another on one fiber; only when a wave has to wait
// does the next get a fiber of its own.
#include "execute/group.h"
#include "architecture.h"
#include "execute/crash.h"
#include "execute/meeting.h"

#include <sys/mman.h>

enum {
  RUNTIME_STACK_BYTES = 256 << 10, // For spills, libc's printf and signal handlers.
  SAVED_REGISTERS = 6,
};

_Thread_local struct wave *this_wave;

void switch_stacks(void **save, void *resume);

void suspend_wave(enum wave_state state) {
  struct wave *wave = this_wave;
  wave->state = state;
  switch_stacks(&wave->fiber->stack_pointer, this_group()->scheduler_stack_pointer);
}

void wait_at_barrier(void) {
  suspend_wave(WAVE_AT_BARRIER);
}

void let_others_run(void) {
  this_wave->visible.time_slice = CPU_TIME_SLICE;
  suspend_wave(WAVE_READY);
}

static size_t reserved_stack_bytes(const struct group *group) {
  return RUNTIME_STACK_BYTES + group->grid->launch.module->largest_frame_bytes;
}

bool has_stack_for_call(void) {
  const char *limit = this_wave->fiber->stack.start + reserved_stack_bytes(this_group());
  return (char *)__builtin_frame_address(0) > limit;
}

static void run_new_waves(struct group *group, struct fiber *fiber) {
  const struct launch *launch = &group->grid->launch;
  while (group->waves_started < group->wave_count) {
    struct wave *wave = &group->waves[group->waves_started++];
    this_wave = wave;
    wave->fiber = fiber;
    wave->visible.time_slice = CPU_TIME_SLICE;
    wave->visible.location = 0;
    wave->visible.own_lanes = wave->lanes;
    wave->warp.live = wave->lanes;
    wave->warp.polling = 0;
    launch->kernel->run_wave(&wave->visible, wave->lanes, launch->arguments);
    if (wave->warp.parked_count)
      end_strand();
    wave->state = WAVE_ENDED;
  }
}

// A group that needed only one fiber has ended when that has no wave left. If its neighbour is the
// next to run, that saves a switch of stacks and three divisions.
static bool move_to_neighbour(struct group *group) {
  struct claim *claim = group->claim;
  if (group->fibers_used > 1 || claim->next != group->index + 1 || claim->next >= claim->end ||
      group->visible.id[0] + 1 == group->visible.count[0] || group->grid->launch.cooperative ||
      group->uses_counted_barriers)
    return false;
  ++claim->next;
  ++group->index;
  ++group->visible.id[0];
  group->waves_started = 0;
  return true;
}

// Runs the waves that have not started. It then sleeps until the next group needs this fiber.
static void run_fiber(void) {
  struct group *group = this_group();
  struct fiber *fiber = &group->fibers[group->fibers_used - 1];
  for (;;) {
    do
      run_new_waves(group, fiber);
    while (move_to_neighbour(group));
    switch_stacks(&fiber->stack_pointer, group->scheduler_stack_pointer);
  }
}

// Returns whether the mapping is new.
static bool grow_mapping(struct mapping *mapping, size_t bytes) {
  if (mapping->bytes >= bytes)
    return false;
  if (mapping->start)
    munmap(mapping->start, mapping->bytes);
  *mapping = (struct mapping){map_pages(bytes), bytes};
  if (!mapping->start)
    fatal("no room for %zu bytes of a work-group's memory; raise ulimit -v", bytes);
  madvise(mapping->start, bytes, MADV_NOHUGEPAGE);
  return true;
}

static struct fiber *take_fiber(struct group *group) {
  uint32_t index = group->fibers_used++;
  struct fiber *fiber = &group->fibers[index];
  size_t needed =
      reserved_stack_bytes(group) + RUNTIME_STACK_BYTES + group->grid->launch.kernel->stack_bytes;
  if (!grow_mapping(&fiber->stack, round_up(needed, RUNTIME_STACK_BYTES)))
    return fiber;
  // Tops at different offsets spread the stacks over the cache's sets.
  enum { OFFSET_STEP_BYTES = 832 };
  uintptr_t *top = (uintptr_t *)(fiber->stack.start + fiber->stack.bytes -
                                 index * OFFSET_STEP_BYTES % PAGE_BYTES);
  // From the top: no caller, where to start, and no frame pointer.
  top[-1] = 0;
  top[-2] = (uintptr_t)run_fiber;
  top[-3] = 0;
  fiber->stack_pointer = top - 2 - SAVED_REGISTERS;
  return fiber;
}

static void resume(struct group *group, struct wave *wave, const struct fiber *fiber) {
  this_wave = wave;
  switch_stacks(&group->scheduler_stack_pointer, fiber->stack_pointer);
  while (this_wave->state == WAVE_BETWEEN_STRANDS) {
    change_strand(this_wave);
    switch_stacks(&group->scheduler_stack_pointer, fiber->stack_pointer);
  }
  this_wave = NULL;
}

// Gives one turn to each wave that can run.
static void run_ready_waves(struct group *group) {
  for (uint32_t i = 0; i < group->waves_started; ++i)
    if (group->waves[i].state == WAVE_READY)
      resume(group, &group->waves[i], group->waves[i].fiber);
  while (group->waves_started < group->wave_count)
    resume(group, &group->waves[group->waves_started], take_fiber(group));
}

static bool has_wave_in(const struct group *group, enum wave_state state) {
  for (uint32_t i = 0; i < group->wave_count; ++i)
    if (group->waves[i].state == state)
      return true;
  return false;
}

static bool has_grid_arrived(struct group *group) {
  struct grid *grid = group->grid;
  if (group->wants_grid_barrier) {
    group->wants_grid_barrier = false;
    ++group->grid_barriers;
    ++grid->grid_arrivals;
  }
  return !group->grid_barriers || grid->grid_arrivals >= group->grid_barriers * grid->group_count;
}

static void open_barrier(struct group *group) {
  group->arrived = group->arriving;
  group->arriving = (struct reduction){0};
  for (uint32_t i = 0; i < group->wave_count; ++i)
    if (group->waves[i].state == WAVE_AT_BARRIER)
      group->waves[i].state = WAVE_READY;
}

// No wave can run, so none will come to such a barrier.
static void refuse_waits_at_counted_barriers(struct group *group) {
  for (uint32_t i = 0; i < group->wave_count; ++i) {
    if (group->waves[i].state != WAVE_AT_COUNTED_BARRIER)
      continue;
    this_wave = &group->waves[i];
    abort_kernel("deadlocked, at a barrier that too few threads come to,");
  }
}

bool advance_group(struct group *group) {
  for (;;) {
    run_ready_waves(group);
    if (has_wave_in(group, WAVE_READY))
      return false;
    if (group->uses_counted_barriers)
      refuse_waits_at_counted_barriers(group);
    if (!has_wave_in(group, WAVE_AT_BARRIER))
      return true;
    if (!has_grid_arrived(group))
      return false;
    open_barrier(group);
  }
}

static void number_work_items(struct group *group) {
  const uint32_t *size = group->visible.size;
  uint32_t item_count = volume(size), wave_size = group->wave_size;
  group->wave_count = round_up(item_count, wave_size) / wave_size;
  for (uint32_t i = 0; i < group->wave_count; ++i) {
    struct wave *wave = &group->waves[i];
    wave->visible.group = &group->visible;
    wave->visible.first_item = i * wave_size;
    wave->lanes = UINT64_MAX >> (64 - smaller(item_count - i * wave_size, wave_size));
    for (uint32_t lane = 0; lane < wave_size; ++lane) {
      uint32_t item = i * wave_size + lane;
      wave->visible.lane_id[lane] = lane;
      wave->visible.item_id[0][lane] = item % size[0];
      wave->visible.item_id[1][lane] = item / size[0] % size[1];
      wave->visible.item_id[2][lane] = item / size[0] / size[1];
    }
  }
}

void fit_group(struct group *group, struct claim *claim, uint32_t unit) {
  const struct launch *launch = &claim->grid->launch;
  bool is_numbered = group->wave_size == launch->module->wave_size;
  group->grid = claim->grid;
  group->claim = claim;
  group->wave_size = launch->module->wave_size;
  group->visible.unit = unit;
  for (int axis = 0; axis < 3; ++axis) {
    is_numbered &= group->visible.size[axis] == launch->group_size[axis];
    group->visible.size[axis] = launch->group_size[axis];
    group->visible.count[axis] = launch->groups[axis];
  }
  if (!is_numbered)
    number_work_items(group);
  // A GPU does not fault beyond the ends of shared memory, so there is room on both sides.
  grow_mapping(&group->shared_memory, launch->module->shared_bytes +
                                          shared_bytes_of_unit(launch->module) +
                                          2 * MAX_SHARED_BYTES);
  group->visible.shared = group->shared_memory.start + MAX_SHARED_BYTES;
}

void start_next_group(struct group *group) {
  group->index = group->claim->next++;
  uint64_t index = group->index;
  for (int axis = 0; axis < 3; ++axis) {
    group->visible.id[axis] = index % group->visible.count[axis];
    index /= group->visible.count[axis];
  }
  if (group->uses_counted_barriers)
    fill_bytes(group->counted_barriers, 0, sizeof group->counted_barriers);
  group->uses_counted_barriers = false;
  group->grid_barriers = 0;
  group->waves_started = 0;
  group->fibers_used = 0;
}
