// Turns the running figures into prof_totals.
#include "core/totals.h"

#include "core/activity.h"
#include "core/block_registry.h"
#include "core/profile.h"
#include "core/tally.h"
#include "format/mib.h"

// A context with live blocks, between the reading of its tallies and the end of the walk.
struct sum {
  struct prof_totals totals;
  struct running_mib blocks;
  uint64_t device_accesses;
};

static void add_tally(struct sum *sum, const struct tally *tally, enum prof_space space) {
  struct prof_totals *totals = &sum->totals;
  bool is_current = tally->peak_number == space_peaks[space].number;
  totals->first_alloc_ms = totals->allocs ? min_u64(totals->first_alloc_ms, tally->first_alloc_ms)
                                          : tally->first_alloc_ms;
  totals->allocs += tally->allocs;
  totals->frees += tally->allocs - tally->live_blocks;
  totals->bytes_allocated += tally->bytes_allocated;
  totals->live_blocks += tally->live_blocks;
  totals->live_bytes += tally->live_bytes;
  totals->blocks_at_peak += is_current ? tally->blocks_at_peak : tally->live_blocks;
  totals->bytes_at_peak += is_current ? tally->bytes_at_peak : tally->live_bytes;
  totals->untouched_bytes += tally->untouched_bytes;

  struct prof_mib merged = sum->blocks.mib;
  prof_mib_merge(&merged, &tally->freed.mib);
  if (tally->freed.mib.blocks && tally->freed.last_died_ms >= totals->last_free_ms) {
    totals->last_free_ms = tally->freed.last_died_ms;
    sum->blocks = tally->freed;
  }
  sum->blocks.mib = merged;

  const struct transfers *transfers = tally->context->transfers;
  if (transfers) {
    totals->device = transfers->device;
    totals->copied_in = transfers->copied_in;
    totals->copied_out = transfers->copied_out;
    sum->device_accesses = transfers->freed_device_accesses;
  }
}

static void read_tallies(struct context *context, struct sum *sum) {
  *sum = (struct sum){.totals = {.context = context->id, .flags = context->flags}};
  for (struct tally *tally = context->tallies; tally; tally = tally->next) {
    lock_take(&tally->ledger->lock);
    add_tally(sum, tally, context->space);
    lock_drop(&tally->ledger->lock);
  }
  sum->totals.peak_bytes = __atomic_load_n(&context->gauge.peak, __ATOMIC_RELAXED);
  // The tallies were read at slightly different times.
  sum->totals.live_bytes = min_u64(sum->totals.live_bytes, sum->totals.peak_bytes);
}

static void add_live_block(const struct live_block *block, void *data) {
  const struct moment *now = data;
  struct sum *sum = block->context ? block->context->sum : NULL;
  if (!sum || sum->blocks.mib.blocks == sum->totals.allocs)
    return;
  mib_add(&sum->blocks, block->bytes, block->accesses + block->device_accesses, block->born,
          (struct moment){max_u64(now->ms, block->born.ms), now->cpu});
  sum->device_accesses += block->device_accesses;
  sum->totals.untouched_bytes += block->untouched_bytes;
}

static void finish(struct context *context, struct sum *sum, totals_visitor visit, void *data) {
  sum->totals.mib = sum->blocks.mib;
  // What an earlier walk saw is still true.
  context->written_accesses =
      max_u64(context->written_accesses, sum->totals.mib.accesses.total - sum->device_accesses);
  sum->totals.host_accesses = context->written_accesses;
  if (sum->totals.allocs)
    visit(context, &sum->totals, data);
}

void totals_collect(bool walk_live, totals_visitor visit, void *data) {
  // Tallies come first: a block that is freed meanwhile is then missed, and never counted twice.
  for (struct context *context = first_context(); context; context = context->next) {
    struct sum sum;
    read_tallies(context, &sum);
    if (walk_live && sum.blocks.mib.blocks < sum.totals.allocs &&
        (context->sum = internal_alloc(sizeof sum)))
      *context->sum = sum;
    else
      finish(context, &sum, visit, data);
  }
  if (!walk_live)
    return;
  struct moment now = moment_now();
  heap_walk(add_live_block, &now, true);
  blocks_walk(add_live_block, &now, true);
  for (struct context *context = first_context(); context; context = context->next) {
    if (!context->sum)
      continue;
    finish(context, context->sum, visit, data);
    internal_free(context->sum, sizeof *context->sum);
    context->sum = NULL;
  }
}

// Without a walk, the MIB is left out: a record that only lacks the live blocks is not news.
static uint64_t hash_of(const struct prof_totals *totals, bool with_mib) {
  const uint64_t *words = (const uint64_t *)totals;
  size_t bytes = with_mib ? sizeof *totals : offsetof(struct prof_totals, untouched_bytes);
  uint64_t hash = 0;
  for (size_t i = 0; i < bytes / sizeof *words; i++)
    hash = hash_step(hash + i, words[i]);
  return hash;
}

static void write_if_changed(struct context *context, const struct prof_totals *totals,
                             void *data) {
  bool walked = *(const bool *)data;
  if (walked)
    activity_update(context, totals);
  if (hash_of(totals, walked) == context->written_hashes[walked])
    return;
  context->written_hashes[false] = hash_of(totals, false);
  context->written_hashes[true] = hash_of(totals, true);
  profile_add(&(struct prof_record){PROF_TOTALS, PROF_FIELDS(*totals)});
}

static void write_detail(struct context *context) {
  struct prof_host_detail sum = {.context = context->id};
  for (const struct detail *detail = context->details; detail; detail = detail->next) {
    sum.traffic.reads += detail->traffic.reads;
    sum.traffic.writes += detail->traffic.writes;
    sum.traffic.bytes_read += detail->traffic.bytes_read;
    sum.traffic.bytes_written += detail->traffic.bytes_written;
    for (size_t bin = 0; bin < PROF_HEAT_BINS; bin++)
      sum.heat[bin] += detail->heat[bin];
  }
  if (sum.traffic.reads + sum.traffic.writes != context->written_detail)
    profile_add(&(struct prof_record){PROF_HOST_DETAIL, PROF_FIELDS(sum)});
  context->written_detail = sum.traffic.reads + sum.traffic.writes;
}

void totals_write(bool walk_live) {
  for (struct context *context = first_context(); context; context = context->next)
    if (context->details)
      write_detail(context);
  totals_collect(walk_live, write_if_changed, &walk_live);
}
