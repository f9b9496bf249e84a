// A work-group in flight, and how its waves wait for each other.
#pragma once

#include "execute/barrier.h"
#include "execute/launch.h"
#include "execute/strands.h"
#include "settings.h"
#include "support.h"

enum { MAX_WAVES = MAX_GROUP_SIZE / 32 };

struct mapping {
  char *start;
  size_t bytes;
};

// A stack on which waves run. A wave keeps it while it waits.
struct fiber {
  struct mapping stack;
  void *stack_pointer;
};

enum wave_state {
  WAVE_READY,
  WAVE_AT_BARRIER,
  WAVE_AT_COUNTED_BARRIER,
  WAVE_BETWEEN_STRANDS,
  WAVE_ENDED
};

struct wave {
  struct cpu_wave visible; // To kernels.
  uint64_t lanes;
  enum wave_state state;
  struct fiber *fiber;
  struct calls calls; // Those that the wave is in.
  // For CUDA.
  const struct counted_barrier *counted_barrier;
  uint32_t barrier_sum;
  struct warp warp;
};

// The values that waves brought to a barrier.
struct reduction {
  uint32_t sum, any_ones, any_zeros;
};

// What all compute units share while a launch runs.
struct grid {
  struct launch launch;
  uint64_t group_count;
  _Atomic uint64_t *next_group, grid_arrivals;
  uint32_t workspace[2]; // For CUDA's grid.sync().
  struct grid *next;     // Among those that want more units.
  uint32_t units_wanted, helpers_at_work;
  _Atomic uint32_t units_joined;
};

// The groups that a unit has taken from the grid and not yet started.
struct claim {
  struct grid *grid;
  uint64_t next, end;
};

struct group {
  struct cpu_group visible; // To kernels.
  struct grid *grid;
  struct claim *claim;
  uint64_t index; // In the grid.
  uint32_t wave_size, wave_count, waves_started, fibers_used;
  void *scheduler_stack_pointer;
  struct reduction arriving, arrived;
  struct counted_barrier counted_barriers[BARRIERS];
  bool wants_grid_barrier, uses_counted_barriers;
  uint64_t grid_barriers;
  struct group *next;
  struct mapping shared_memory;
  struct fiber fibers[MAX_WAVES];
  struct wave waves[MAX_WAVES];
};

// NULL unless this thread is in a kernel.
extern _Thread_local struct wave *this_wave __attribute__((tls_model("initial-exec")));

static inline struct group *this_group(void) {
  return (struct group *)this_wave->visible.group;
}

// For compute units. A `struct group` is fitted to a launch once, and then runs many of its groups.
void fit_group(struct group *group, struct claim *claim, uint32_t unit);
void start_next_group(struct group *group);
// Returns true when the group has ended, and false when it may be waiting for another group. It
// may run later groups of the claim too.
bool advance_group(struct group *group);

// For kernels.
void suspend_wave(enum wave_state state);
void wait_at_barrier(void);
void let_others_run(void);
bool has_stack_for_call(void);
