// Runs one work-group: as a plain loop if its work-items never meet, and else as fibers.
//
// A wave runs each lane until it waits. Then it lets those lanes go on that wait at the earliest
// place, so lanes that took different branches are together again where a GPU's would be.
#include "execute/group.h"

#include <sys/mman.h>

enum {
  BASE_STACK_BYTES = 128 << 10, // For spills and for libc's printf.
  SAVED_REGISTERS = 6,
  GUARD_INSTALL = 102, // MADV_GUARD_INSTALL, from Linux 6.13.
};

_Thread_local item_t *__cpu_device_item;

void switch_stacks(void **save, void *resume);

#define EACH_LANE(lane, mask)                                                                      \
  for (uint64_t rest = (mask), lane; rest && (lane = __builtin_ctzll(rest), true); rest &= rest - 1)

static void run_next_in_turn(group_t *group, wave_t *wave, void **save) {
  void *resume = group->scheduler_stack_pointer;
  if (wave->in_turn) {
    __cpu_device_item = &wave->items[__builtin_ctzll(wave->in_turn)];
    wave->in_turn &= wave->in_turn - 1;
    resume = this_item()->stack_pointer;
  }
  switch_stacks(save, resume);
}

static void suspend(item_t *item) {
  run_next_in_turn((group_t *)item->seen.group, item->wave, &item->stack_pointer);
}

static void wait_in(item_t *item, uint64_t *queue) {
  *queue |= 1ull << item->lane;
  suspend(item);
}

const meeting_t *meet_wave(uint32_t place, uint64_t value) {
  item_t *item = this_item();
  item->path[smaller(item->depth, MAX_CALL_DEPTH)] = place;
  item->value = value;
  wait_in(item, &item->wave->waiting_for_wave);
  return &item->wave->meeting;
}

tally_t meet_group(uint32_t value) {
  group_t *group = this_group();
  group->arriving.sum += value;
  group->arriving.ones |= value;
  group->arriving.zeros |= ~value;
  wait_in(this_item(), &this_item()->wave->waiting_for_group);
  return group->arrived;
}

void let_others_run(void) {
  if (this_group()->grid->launch.kernel->items_meet)
    wait_in(this_item(), &this_item()->wave->ready);
}

// No two calls have the same place, so paths that agree as far as the shorter one goes are equal.
static int compare_places(const item_t *a, const item_t *b) {
  uint32_t last = smaller(smaller(a->depth, b->depth), MAX_CALL_DEPTH);
  for (uint32_t i = 0; i <= last; ++i)
    if (a->path[i] != b->path[i])
      return a->path[i] < b->path[i] ? -1 : 1;
  return 0;
}

static void release_earliest(wave_t *wave) {
  const item_t *earliest = &wave->items[__builtin_ctzll(wave->waiting_for_wave)];
  uint64_t lanes = 0, nonzero = 0;
  EACH_LANE(lane, wave->waiting_for_wave) {
    const item_t *item = &wave->items[lane];
    int order = compare_places(item, earliest);
    if (order < 0) {
      earliest = item;
      lanes = 0;
    }
    lanes |= (uint64_t)(order <= 0) << lane;
    nonzero |= (uint64_t)(item->value != 0) << lane;
    wave->meeting.values[lane] = item->value;
  }
  wave->meeting.lanes = wave->ready = lanes;
  wave->meeting.nonzero = nonzero & lanes;
  wave->waiting_for_wave &= ~lanes;
}

// Returns false if a lane is polling memory, and true when all are at a barrier or have ended.
static bool advance_wave(group_t *group, wave_t *wave) {
  while (wave->ready) {
    wave->in_turn = wave->ready;
    wave->ready = 0;
    run_next_in_turn(group, wave, &group->scheduler_stack_pointer);
    if (wave->ready)
      return false;
    if (wave->waiting_for_wave)
      release_earliest(wave);
  }
  return true;
}

static bool has_grid_arrived(group_t *group) {
  grid_t *grid = group->grid;
  if (group->wants_grid) {
    group->wants_grid = false;
    ++group->grid_syncs;
    ++grid->grid_arrivals;
  }
  return !group->grid_syncs || grid->grid_arrivals >= group->grid_syncs * grid->group_count;
}

static bool advance_fibers(group_t *group) {
  wave_t *end = group->waves + group->wave_count;
  for (;;) {
    bool settled = true, at_barrier = false;
    for (wave_t *wave = group->waves; wave < end; ++wave) {
      settled &= advance_wave(group, wave);
      at_barrier |= wave->waiting_for_group != 0;
    }
    if (!settled || !at_barrier)
      return settled;
    if (!has_grid_arrived(group))
      return false;
    group->arrived = group->arriving;
    group->arriving = (tally_t){0};
    for (wave_t *wave = group->waves; wave < end; ++wave) {
      wave->ready = wave->waiting_for_group;
      wave->waiting_for_group = 0;
    }
  }
}

static void run_loop(group_t *group) {
  void (*run_item)(const void *) = group->grid->launch.kernel->run_item;
  const void *arguments = group->grid->launch.arguments;
  const uint32_t *size = group->seen.size;
  item_t *item = __cpu_device_item = group->items;
  item->stack_top = __builtin_frame_address(0);
  uint32_t flat_id = 0;
  for (uint32_t z = 0; z < size[2]; ++z) {
    item->seen.id[2] = z;
    for (uint32_t y = 0; y < size[1]; ++y) {
      item->seen.id[1] = y;
      for (uint32_t x = 0, width = size[0]; x < width; ++x) {
        item->seen.id[0] = x;
        item->seen.flat_id = flat_id++;
        run_item(arguments);
      }
    }
  }
}

bool advance_group(group_t *group) {
  if (group->grid->launch.kernel->items_meet)
    return advance_fibers(group);
  run_loop(group);
  return true;
}

// A fiber serves the same work-item of one group after another.
static void run_fiber(void) {
  for (item_t *item = this_item();;) {
    const launch_t *launch = &this_group()->grid->launch;
    launch->kernel->run_item(launch->arguments);
    suspend(item);
  }
}

// Returns whether the area is new.
static bool grow_area(struct area *area, size_t bytes) {
  if (area->bytes >= bytes)
    return false;
  if (area->start)
    munmap(area->start, area->bytes);
  *area = (struct area){map_pages(bytes), bytes};
  if (!area->start)
    fatal("no room for %zu bytes of a work-group's memory; raise ulimit -v", bytes);
  madvise(area->start, bytes, MADV_NOHUGEPAGE);
  return true;
}

static void fit_stacks(group_t *group, uint32_t item_count) {
  // An odd number of pages, and tops at different offsets, spread the stacks over the cache.
  size_t bytes = BASE_STACK_BYTES + 2 * group->grid->launch.kernel->private_bytes;
  bytes = round_up(bytes, 2 * PAGE_BYTES) + PAGE_BYTES;
  if (bytes > group->stack_bytes) {
    group->stack_bytes = bytes;
    grow_area(&group->stack_area, group->stack_area.bytes + PAGE_BYTES);
  }
  bytes = group->stack_bytes;
  struct area *area = &group->stack_area;
  bool guards = grow_area(area, bytes * item_count);
  // Guards made with mprotect would soon use up the process's mappings.
  for (size_t offset = 0; guards && offset < area->bytes; offset += bytes)
    guards = madvise(area->start + offset, PAGE_BYTES, GUARD_INSTALL) == 0;
  for (uint32_t i = 0; i < item_count; ++i) {
    item_t *item = &group->items[i];
    item->stack_top = area->start + (i + 1) * bytes - i * 320 % (PAGE_BYTES - 1024);
    // From the top: no caller, where to start, and no frame pointer.
    uintptr_t *top = (uintptr_t *)item->stack_top;
    top[-1] = 0;
    top[-2] = (uintptr_t)run_fiber;
    top[-3] = 0;
    item->stack_pointer = top - 2 - SAVED_REGISTERS;
  }
}

static void fit_fibers(group_t *group) {
  const uint32_t *size = group->seen.size;
  uint32_t item_count = volume(size), wave_size = group->wave_size;
  group->wave_count = round_up(item_count, wave_size) / wave_size;
  for (uint32_t i = 0; i < item_count; ++i) {
    item_t *item = &group->items[i];
    item->seen = (struct cpu_item){
        {i % size[0], i / size[0] % size[1], i / size[0] / size[1]}, i, &group->seen};
    item->lane = i % wave_size;
    item->wave = &group->waves[i / wave_size];
    item->wave->items = item - item->lane;
  }
  fit_stacks(group, item_count);
}

void fit_group(group_t *group, grid_t *grid, uint32_t unit) {
  const launch_t *launch = &grid->launch;
  group->grid = grid;
  group->wave_size = launch->module->wave_size;
  group->wave_count = 0;
  group->seen.unit = unit;
  for (int axis = 0; axis < 3; ++axis) {
    group->seen.size[axis] = launch->group_size[axis];
    group->seen.count[axis] = launch->groups[axis];
  }
  // A GPU does not fault beyond the ends of shared memory, so there is room on both sides.
  grow_area(&group->shared_area, launch->module->shared_bytes + 3 * MAX_SHARED_BYTES);
  group->seen.shared = group->shared_area.start + MAX_SHARED_BYTES;
  group->items[0].seen.group = &group->seen;
  if (launch->kernel->items_meet)
    fit_fibers(group);
}

void start_group(group_t *group, uint64_t index) {
  for (int axis = 0; axis < 3; ++axis) {
    group->seen.id[axis] = index % group->seen.count[axis];
    index /= group->seen.count[axis];
  }
  group->grid_syncs = 0;
  uint64_t item_count = volume(group->seen.size);
  for (uint32_t i = 0; i < group->wave_count; ++i) {
    uint64_t lanes = smaller(item_count - i * group->wave_size, group->wave_size);
    group->waves[i].ready = UINT64_MAX >> (MAX_WAVE_SIZE - lanes);
  }
}
