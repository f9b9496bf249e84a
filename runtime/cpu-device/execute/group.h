// A work-group in flight, and how its work-items wait for each other.
#pragma once

#include "execute/launch.h"
#include "settings.h"
#include "support.h"

enum { MAX_CALL_DEPTH = 44, MIN_WAVE_SIZE = 32 };

// What the lanes that met brought with them.
typedef struct {
  uint64_t lanes;
  uint64_t nonzero; // The lanes whose value is not 0.
  uint64_t values[MAX_WAVE_SIZE];
} meeting_t;

// A lane that is in none of the masks is running, or has ended.
typedef struct {
  uint64_t ready, in_turn, waiting_for_wave, waiting_for_group;
  struct item *items;
  meeting_t meeting;
} wave_t;

typedef struct item {
  struct cpu_item seen; // By kernels.
  void *stack_pointer;
  wave_t *wave;
  uint64_t value;
  uint32_t lane, polls;
  // Where the lane waits: the places of the calls that it is in, outermost first, and then its own.
  uint32_t depth, path[MAX_CALL_DEPTH + 1];
  char *stack_top;
} item_t;

// What the work-items that met at a barrier brought with them.
typedef struct {
  uint32_t sum, ones, zeros; // `ones` has the bits that were set in any value.
} tally_t;

// What all compute units share while a launch runs.
typedef struct {
  launch_t launch;
  uint64_t group_count;
  _Atomic uint64_t next_group, grid_arrivals;
} grid_t;

typedef struct group {
  struct cpu_group seen; // By kernels.
  grid_t *grid;
  uint32_t wave_size, wave_count;
  void *scheduler_stack_pointer;
  tally_t arriving, arrived;
  bool wants_grid;
  uint64_t grid_syncs;
  struct group *next;
  struct area {
    char *start;
    size_t bytes;
  } shared_area, stack_area;
  size_t stack_bytes;
  wave_t waves[MAX_GROUP_SIZE / MIN_WAVE_SIZE];
  item_t items[MAX_GROUP_SIZE];
} group_t;

EXPORT extern _Thread_local item_t *__cpu_device_item __attribute__((tls_model("initial-exec")));

static inline item_t *this_item(void) {
  return __cpu_device_item;
}
static inline group_t *this_group(void) {
  return (group_t *)this_item()->seen.group;
}

// For compute units. A group_t is fitted to a launch once, and then runs many of its groups.
void fit_group(group_t *group, grid_t *grid, uint32_t unit);
void start_group(group_t *group, uint64_t index);
// Returns true when the group has ended, and false when it seems to wait for another group.
bool advance_group(group_t *group);

// For kernels. The result is good until the caller waits again.
const meeting_t *meet_wave(uint32_t place, uint64_t value);
tally_t meet_group(uint32_t value);
void let_others_run(void);
