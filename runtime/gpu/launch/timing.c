// Times kernels. The CPU device stores a kernel's times where it is told to, at no cost. On a card
// it takes two events in the stream, and so the option time_kernels.
#include "gpu/launch/timing.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/reentrancy.h"
#include "gpu/launch/timing_events.h"
#include "options/options.h"
#include "profile/record_queue.h"
#include "profile/record_source.h"

enum { BATCH = 64 };

struct stopwatch {
  volatile uint64_t times[2]; // The start and the end by CLOCK_MONOTONIC; 0 until they are known.
  uint64_t dispatch;
  struct stopwatch *next;
};

static struct {
  struct lock lock;
  struct stopwatch *running;
  size_t count, count_after_sweep;
} watches;
CLEAR_IN_CHILD(watches);

static void write_rows(const struct prof_dispatch_time *rows, size_t count) {
  if (count)
    profile_add(&(struct prof_record){PROF_DISPATCH_TIMES, PROF_ROWS(rows, count)});
}

// Writes and frees the watches that have stopped. The caller holds the lock.
static void sweep(void) {
  struct prof_dispatch_time rows[BATCH];
  size_t count = 0;
  for (struct stopwatch **link = &watches.running; *link;) {
    struct stopwatch *watch = *link;
    uint64_t end_ns = __atomic_load_n(&watch->times[1], __ATOMIC_ACQUIRE);
    if (!end_ns) {
      link = &watch->next;
      continue;
    }
    rows[count++] = (struct prof_dispatch_time){watch->dispatch, clock_since_start(watch->times[0]),
                                                end_ns - watch->times[0]};
    *link = watch->next;
    watches.count--;
    internal_free(watch, sizeof *watch);
    if (count == BATCH) {
      write_rows(rows, count);
      count = 0;
    }
  }
  write_rows(rows, count);
  watches.count_after_sweep = watches.count;
}

static void checkpoint(void) {
  if (!lock_try(&watches.lock))
    return;
  sweep();
  lock_drop(&watches.lock);
}

// A sweep waits until the list has doubled, so a long queue costs each launch no more than a short.
static void keep(struct stopwatch *watch) {
  static struct record_source source = {.checkpoint = checkpoint};
  static bool is_registered;
  guarded_lock(&watches.lock);
  if (!is_registered)
    record_source_add(&source);
  is_registered = true;
  watch->next = watches.running;
  watches.running = watch;
  watches.count++;
  if (watches.count >= 2 * watches.count_after_sweep + BATCH)
    sweep();
  guarded_unlock(&watches.lock);
}

void timing_begin_node(struct launch *launch, void *node) {
  const struct api_calls *calls = api_calls(launch->api);
  struct stopwatch *watch = calls->time_next ? internal_alloc(sizeof *watch) : NULL;
  if (watch)
    calls->time_next(node, watch->times);
  launch->timing = watch;
}

void timing_begin(struct launch *launch) {
  if (launch->is_captured)
    return;
  if (api_calls(launch->api)->time_next)
    timing_begin_node(launch, NULL);
  else if (options.time_kernels)
    launch->timing = timing_events_begin(launch->api, (int)launch->dispatch.device, launch->stream);
}

void timing_end(struct launch *launch, int error) {
  struct stopwatch *watch = launch->timing;
  if (!watch)
    return;
  if (!launch->api->calls.time_next) {
    timing_events_end(launch->timing, launch->dispatch.id, error);
  } else if (error) {
    launch->api->calls.time_next(NULL, NULL);
    internal_free(watch, sizeof *watch);
  } else {
    watch->dispatch = launch->dispatch.id;
    keep(watch);
  }
  launch->timing = NULL;
}
