// Turns the running figures into prof_totals.
#include "checkpoint/totals.h"

#include "blocks/mappings.h"
#include "blocks/registry.h"
#include "checkpoint/host_detail.h"
#include "checkpoint/idle_time.h"
#include "format/mib.h"
#include "profile/record_queue.h"
#include "stats/context_stats.h"

// A context's totals so far. They are kept while the walk adds its live blocks.
struct sum {
  struct prof_totals totals;
  struct running_mib blocks;
  uint64_t device_accesses;
};

static void add_stats(struct sum *sum, const struct context_stats *stats, enum prof_space space) {
  struct prof_totals *totals = &sum->totals;
  bool is_current = stats->peak_number == space_peaks[space].number;
  totals->first_alloc_ms = totals->allocs ? min_u64(totals->first_alloc_ms, stats->first_alloc_ms)
                                          : stats->first_alloc_ms;
  totals->allocs += stats->allocs;
  totals->frees += stats->allocs - stats->live_blocks;
  totals->bytes_allocated += stats->bytes_allocated;
  totals->live_blocks += stats->live_blocks;
  totals->live_bytes += stats->live_bytes;
  totals->blocks_at_peak += is_current ? stats->blocks_at_peak : stats->live_blocks;
  totals->bytes_at_peak += is_current ? stats->bytes_at_peak : stats->live_bytes;
  totals->untouched_bytes += stats->untouched_bytes;

  struct prof_mib merged = sum->blocks.mib;
  prof_mib_merge(&merged, &stats->freed.mib);
  if (stats->freed.mib.blocks && stats->freed.last_died_ms >= totals->last_free_ms) {
    totals->last_free_ms = stats->freed.last_died_ms;
    sum->blocks = stats->freed;
  }
  sum->blocks.mib = merged;

  const struct transfers *transfers = stats->context->transfers;
  if (transfers) {
    totals->device = transfers->device;
    totals->copied_in = transfers->copied_in;
    totals->copied_out = transfers->copied_out;
    sum->device_accesses = transfers->freed_device_accesses;
  }
}

static void read_stats(struct context *context, struct sum *sum, struct stats_shard **held) {
  *sum = (struct sum){.totals = {.context = context->id, .flags = context->flags}};
  for (struct context_stats *stats = context->first_stats; stats; stats = stats->next) {
    shard_switch_lock(held, stats->shard);
    add_stats(sum, stats, context->space);
  }
  sum->totals.live_bytes = context_at_most_peak(context, sum->totals.live_bytes);
  sum->totals.bytes_at_peak = context_at_most_peak(context, sum->totals.bytes_at_peak);
  // Its peak may have come with blocks that have since moved to a label.
  sum->totals.peak_bytes = context_at_most_peak(context, sum->totals.bytes_allocated);
}

static void add_live_block(const struct live_block *block, void *data) {
  const struct time_and_cpu *now = data;
  struct sum *sum = block->context ? block->context->sum : NULL;
  if (!sum || sum->blocks.mib.blocks == sum->totals.allocs)
    return;
  mib_add(&sum->blocks, block->bytes, block->accesses + block->device_accesses, block->born,
          (struct time_and_cpu){max_u64(now->ms, block->born.ms), now->cpu});
  sum->device_accesses += block->device_accesses;
  sum->totals.untouched_bytes += block->untouched_bytes;
}

static void finish(struct context *context, struct sum *sum, totals_visitor visit, void *data) {
  sum->totals.mib = sum->blocks.mib;
  // Without a walk the live blocks' accesses are missing, so the count of an earlier walk is kept.
  uint64_t accesses = sum->totals.mib.accesses.total;
  context->written_accesses =
      max_u64(context->written_accesses, accesses - min_u64(accesses, sum->device_accesses));
  sum->totals.host_accesses = context->written_accesses;
  if (sum->totals.allocs) {
    visit(context, &sum->totals, data);
  } else if (context->written_hashes[0]) { // All its blocks have moved to labels.
    profile_add(&(struct prof_record){PROF_TOTALS, PROF_FIELDS(sum->totals)});
    context->written_hashes[0] = 0;
  }
}

// Returns the first context after the batch.
static struct context *collect_batch(struct context *context, bool walk_live, totals_visitor visit,
                                     void *data) {
  static struct sum sums[SHARD_BATCH];
  struct context *taken[SHARD_BATCH];
  struct stats_shard *held = NULL;
  size_t count = 0;
  for (; context && count < SHARD_BATCH; context = context->next) {
    taken[count] = context;
    read_stats(context, &sums[count], &held);
    count++;
  }
  shard_switch_lock(&held, NULL);
  for (size_t i = 0; i < count; i++) {
    bool has_live_blocks = sums[i].blocks.mib.blocks < sums[i].totals.allocs;
    taken[i]->sum = walk_live && has_live_blocks ? internal_alloc(sizeof *sums) : NULL;
    if (taken[i]->sum)
      *taken[i]->sum = sums[i];
    else
      finish(taken[i], &sums[i], visit, data);
  }
  return context;
}

void totals_collect(bool walk_live, totals_visitor visit, void *data) {
  // The stats are read before the walk, so a block that is freed in between is left out this time.
  // In the other order it would be counted twice.
  for (struct context *context = first_context(); context;)
    context = collect_batch(context, walk_live, visit, data);
  if (!walk_live)
    return;
  struct time_and_cpu now = time_and_cpu_now();
  heap_visit_with_counts(add_live_block, &now);
  blocks_visit_with_counts(add_live_block, &now);
  mappings_visit(add_live_block, &now);
  for (struct context *context = first_context(); context; context = context->next) {
    if (!context->sum)
      continue;
    finish(context, context->sum, visit, data);
    internal_free(context->sum, sizeof *context->sum);
    context->sum = NULL;
  }
}

// A sum of hashes, and not a chain, so that the CPU can work on several words at once.
static uint64_t hash_of(const struct prof_totals *totals, size_t from, size_t to) {
  const uint64_t *words = (const uint64_t *)totals;
  uint64_t hash = 0;
  for (size_t i = from / sizeof *words; i < to / sizeof *words; i++)
    hash += hash_step(hash_step(0, words[i]), i);
  return hash;
}

// Without a walk, the fields that need one are not compared: they would differ from the last record
// only by lacking the live blocks.
static void write_if_changed(struct context *context, const struct prof_totals *totals,
                             void *data) {
  const size_t walked_from = offsetof(struct prof_totals, untouched_bytes);
  bool walked = *(const bool *)data;
  if (walked)
    idle_time_update(context, totals);
  uint64_t hash = hash_of(totals, 0, walked_from);
  if (hash == context->written_hashes[0] &&
      (!walked || hash_of(totals, walked_from, sizeof *totals) == context->written_hashes[1]))
    return;
  context->written_hashes[0] = hash;
  context->written_hashes[1] = hash_of(totals, walked_from, sizeof *totals);
  profile_add(&(struct prof_record){PROF_TOTALS, PROF_FIELDS(*totals)});
}

void totals_write(bool walk_live) {
  if (walk_live)
    host_detail_write();
  blocks_write_sites();
  totals_collect(walk_live, write_if_changed, &walk_live);
}
