// Lets the lanes of a CUDA warp go on apart, as NVIDIA's cards do when some wait for the others.
//
// A strand is a set of lanes that run in step. A warp starts as one. To split it, its stack is
// copied: both copies return from the same call, and each then ignores the other's lanes. The
// strands take turns at the same addresses, so pointers to private memory stay valid.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { WARP_SIZE = 32, KEPT_CALLS = 32 };

struct calls {
  uint32_t depth;
  uint32_t locations[KEPT_CALLS]; // Of the outermost ones.
};

// One that is not running.
struct strand {
  uint32_t lanes, location;
  struct calls calls;
  char *stack;
  uint64_t stack_bytes;
};

struct warp {
  uint32_t live;    // The lanes that have not exited.
  uint32_t waiting; // Those that wait for others, at a shuffle or a barrier for example.
  // What each waiting lane came with, and what it gets.
  uint32_t kinds[WARP_SIZE], masks[WARP_SIZE], values[WARP_SIZE], extras[WARP_SIZE],
      results[WARP_SIZE];
  // The lanes that were last seen polling, and for how long.
  uint32_t polling, polls;
  uint64_t polling_since_ns;
  uint32_t lanes_to_park, parked_count;
  struct strand parked[WARP_SIZE]; // The longest parked is first.
};

struct wave;

// Sets these lanes of the running strand aside. The call returns at once for the strand's other
// lanes, and again when it is the turn of these. Some other lane must be able to run.
void park_lanes(uint32_t lanes);

// For the scheduler, on its own stack: does what park_lanes asked for.
void change_strand(struct wave *wave);
