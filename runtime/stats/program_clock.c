// Ticks at each of the first events, and then whenever their number has grown by a sixteenth.
#include "stats/program_clock.h"

#include "base/fork.h"
#include "base/reentrancy.h"
#include "stats/timeline.h"

#include <errno.h>

// A shard adds its allocations in batches, so that threads seldom write to the same memory.
enum { TICKS_PER_AGE = 16, BATCHES_PER_AGE = 64 };

static struct {
  _Atomic uint64_t events, launches, last_tick;
} program_clock;
CLEAR_IN_CHILD(program_clock);

static void tick(void) {
  int saved_errno = errno;
  timeline_program_tick(program_clock.events, program_clock.launches);
  errno = saved_errno;
}

// A child may have inherited it from a thread that it does not have.
static struct postponed_call next_tick = {.function = tick};

static void forget_next_tick(void) {
  next_tick.is_waiting = false;
}
RUN_IN_CHILD(forget_next_tick);

static void advance(uint64_t count) {
  uint64_t now = atomic_fetch_add(&program_clock.events, count) + count;
  uint64_t last = program_clock.last_tick;
  if (now > last + last / TICKS_PER_AGE &&
      atomic_compare_exchange_strong(&program_clock.last_tick, &last, now))
    guard_call_outside(&next_tick);
}

void program_clock_add_batch(struct stats_shard *shard) {
  advance(shard->batch_allocs + 1);
  shard->batch_allocs = program_clock.events / BATCHES_PER_AGE;
  shard->allocs_left = (int64_t)shard->batch_allocs;
}

void program_clock_note_launch(void) {
  program_clock.launches++;
  advance(1);
}
