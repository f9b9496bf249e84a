// Records samples and snapshots.
#include "stats/timeline.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/reentrancy.h"
#include "format/sample.h"
#include "profile/record_queue.h"
#include "stats/context_stats.h"
#include "stats/resident.h"

enum {
  SAMPLE_GAP_NS = 2 * NS_PER_MS,
  SAMPLES_PER_AGE = 128,
  SNAPSHOT_GAP_NS = 50 * NS_PER_MS,
  SNAPSHOTS_PER_AGE = 16,
  // The first changes of live bytes are sampled at once, so that even a very short run has a
  // timeline.
  EAGER_SAMPLES = 512,
  BATCH = 64,
};

static struct {
  struct lock lock;
  struct prof_sample_row batch[BATCH];
  size_t count, eager_count;
  uint64_t last_ns, due_ns;
  _Atomic uint64_t highest_bytes[PROF_SPACES];
} samples;
CLEAR_IN_CHILD(samples);

static struct {
  struct lock lock;
  struct array rows;
  uint64_t marks, due_ns;
} snapshots;
CLEAR_IN_CHILD(snapshots);

static void write_samples(void) {
  if (samples.count)
    profile_add(&(struct prof_record){PROF_TIMELINE, PROF_ROWS(samples.batch, samples.count)});
  samples.count = 0;
}

static void take_sample(uint64_t rss_bytes) {
  struct prof_sample sample = {.time_ns = clock_ns(), .rss_bytes = rss_bytes};
  for (enum prof_space space = 0; space < PROF_SPACES; space++) {
    const struct space_peak *peak = &space_peaks[space];
    uint64_t highest = atomic_exchange(&samples.highest_bytes[space], 0);
    if (peak->time_ns >= samples.last_ns)
      highest = peak->live.peak;
    sample.live_bytes[space] = space_live_bytes(space);
    sample.highest_bytes[space] = max_u64(highest, sample.live_bytes[space]);
  }
  samples.last_ns = sample.time_ns;
  samples.batch[samples.count++] = prof_row_of_sample(&sample);
  if (samples.count == BATCH)
    write_samples();
}

void timeline_note_change(enum prof_space space) {
  uint64_t bytes = space_live_bytes(space);
  if (bytes > samples.highest_bytes[space])
    samples.highest_bytes[space] = bytes;
  if (samples.eager_count < EAGER_SAMPLES && lock_try(&samples.lock)) {
    samples.eager_count++;
    take_sample(0);
    lock_drop(&samples.lock);
  }
}

void timeline_flush(bool sample_now) {
  uint64_t rss_bytes = sample_now ? resident_bytes() : 0;
  guarded_lock(&samples.lock);
  if (sample_now)
    take_sample(rss_bytes);
  write_samples();
  guarded_unlock(&samples.lock);
}

static void add_row_if_changed(struct context *context, struct stats_shard **held) {
  struct prof_live live = {.context = context->id};
  context->needs_snapshot = false;
  for (struct context_stats *stats = context->first_stats; stats; stats = stats->next) {
    shard_switch_lock(held, stats->shard);
    stats->is_noted_for_snapshot = false;
    stats->was_live = stats->live_blocks != 0;
    live.blocks += stats->live_blocks;
    live.bytes += stats->live_bytes;
  }
  live.bytes = context_at_most_peak(context, live.bytes);
  if (live.blocks == context->extras->recorded_blocks &&
      live.bytes == context->extras->recorded_bytes)
    return;
  struct context_extras *extras = context_extras(context);
  struct prof_live *row = extras ? array_grow(&snapshots.rows, sizeof *row, 1) : NULL;
  if (!row)
    return;
  *row = live;
  extras->recorded_blocks = live.blocks;
  extras->recorded_bytes = live.bytes;
}

// `label` is NULL for a tick.
static uint64_t take_snapshot(const char *label, uint64_t events, uint64_t launches) {
  guarded_lock(&snapshots.lock);
  if (label)
    snapshots.marks++;
  struct prof_snapshot snapshot = {clock_ns(), label ? snapshots.marks : 0, events, launches};
  snapshots.rows.count = 0;
  struct stats_shard *held = NULL;
  size_t count = 0;
  for (struct context *context = take_changed_contexts(), *next; context; context = next) {
    next = context_by_id(context->next_changed);
    add_row_if_changed(context, &held);
    count++;
    if (!next || count % SHARD_BATCH == 0)
      shard_switch_lock(&held, NULL);
  }
  const struct prof_live *rows = snapshots.rows.items;
  profile_add(&(struct prof_record){PROF_SNAPSHOT, PROF_FIELDS(snapshot),
                                    PROF_ROWS(rows, snapshots.rows.count), .strings = {label}});
  guarded_unlock(&snapshots.lock);
  return snapshot.mark;
}

uint64_t timeline_mark(const char *label) {
  return take_snapshot(label ? label : "", 0, 0);
}

void timeline_program_tick(uint64_t events, uint64_t launches) {
  take_snapshot(NULL, events, launches);
}

uint64_t timeline_tick(void) {
  uint64_t now = clock_ns();
  if (now >= samples.due_ns) {
    uint64_t rss_bytes = resident_bytes();
    guarded_lock(&samples.lock);
    take_sample(rss_bytes);
    guarded_unlock(&samples.lock);
    samples.due_ns = now + max_u64(SAMPLE_GAP_NS, now / SAMPLES_PER_AGE);
  }
  if (now >= max_u64(snapshots.due_ns, SNAPSHOT_GAP_NS)) {
    take_snapshot(NULL, 0, 0);
    snapshots.due_ns = now + max_u64(SNAPSHOT_GAP_NS, now / SNAPSHOTS_PER_AGE);
  }
  return samples.due_ns;
}
