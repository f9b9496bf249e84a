// Turns the running figures into prof_totals.
#include "checkpoint/totals.h"

#include "blocks/mappings.h"
#include "blocks/registry.h"
#include "checkpoint/host_detail.h"
#include "checkpoint/idle_time.h"
#include "format/mib.h"
#include "profile/record_queue.h"
#include "stats/context_stats.h"

#include <string.h>

// A context's totals so far. They are kept while the walk adds its live blocks.
struct sum {
  struct prof_totals totals;
  struct last_block last;
  uint64_t device_accesses;
};

// One pass over the contexts.
struct collection {
  bool walks_live;
  bool is_for_profile; // It skips the contexts that have not changed.
  totals_visitor visit;
  void *data;
};

static void add_stats(struct sum *sum, const struct context_stats *stats, enum prof_space space) {
  static const struct stats_extras none;
  const struct stats_extras *extras = stats->extras ? stats->extras : &none;
  struct prof_totals *totals = &sum->totals;
  bool is_current = stats->peak_number == space_peaks[space].number;
  totals->first_alloc_ms = totals->allocs ? min_u64(totals->first_alloc_ms, stats->first_alloc_ms)
                                          : stats->first_alloc_ms;
  totals->allocs += stats_frees(stats) + stats->live_blocks;
  totals->frees += stats_frees(stats);
  totals->bytes_allocated += stats_freed_bytes(stats) + stats->live_bytes;
  totals->live_blocks += stats->live_blocks;
  totals->live_bytes += stats->live_bytes;
  totals->blocks_at_peak += is_current ? extras->blocks_at_peak : stats->live_blocks;
  totals->bytes_at_peak += is_current ? extras->bytes_at_peak : stats->live_bytes;
  totals->untouched_bytes += extras->untouched_bytes;

  prof_mib_merge(&totals->mib, &extras->mib);
  mib_add_brief(&totals->mib, &stats->brief);
  if ((extras->mib.blocks || stats->brief.count) &&
      stats->last_freed.died_ms >= totals->last_free_ms) {
    totals->last_free_ms = stats->last_freed.died_ms;
    sum->last = stats->last_freed;
  }

  const struct transfers *transfers = stats->context->extras->transfers;
  if (transfers) {
    totals->device = transfers->device;
    totals->copied_in = transfers->copied_in;
    totals->copied_out = transfers->copied_out;
    sum->device_accesses = transfers->freed_device_accesses;
  }
}

static struct sum start_sum(const struct context *context) {
  return (struct sum){.totals = {.context = context->id, .flags = context->flags},
                      .last = NO_LAST_BLOCK};
}

static void limit_to_peak(struct sum *sum, const struct context *context) {
  sum->totals.live_bytes = context_at_most_peak(context, sum->totals.live_bytes);
  sum->totals.bytes_at_peak = context_at_most_peak(context, sum->totals.bytes_at_peak);
  // Its peak may have come with blocks that have since moved to a label.
  sum->totals.peak_bytes = context_at_most_peak(context, sum->totals.bytes_allocated);
}

static void read_stats(struct context *context, struct sum *sum, struct stats_shard **held) {
  *sum = start_sum(context);
  for (struct context_stats *stats = context->first_stats; stats; stats = stats->next) {
    shard_switch_lock(held, stats->shard);
    stats->is_noted_for_totals = false;
    add_stats(sum, stats, context->space);
  }
  limit_to_peak(sum, context);
}

static void finish(struct context *context, struct sum *sum, const struct collection *collection) {
  // Without a walk the live blocks' accesses are missing, so the count of an earlier walk is kept.
  uint64_t accesses = sum->totals.mib.accesses.total;
  sum->totals.host_accesses = max_u64(context->extras->written_accesses,
                                      accesses - min_u64(accesses, sum->device_accesses));
  if (context->extras != &no_extras)
    context_extras(context)->written_accesses = sum->totals.host_accesses;
  // A context whose blocks have all moved to labels must take back what was written of it.
  if (sum->totals.allocs || (collection->is_for_profile && context->has_written_totals))
    collection->visit(context, &sum->totals, collection->data);
}

// It stands for the sum of a context whose only block is live in a heap. A program may have a
// million of those, so they are read again when the walk, which has that heap's lock, meets the block.
static struct sum read_in_walk;

// MemProf's text keeps the order of the contexts, which the walk does not.
static bool can_be_read_in_walk(const struct context *context, const struct sum *sum,
                                const struct collection *collection) {
  return collection->is_for_profile && context->space == PROF_HOST && sum->totals.allocs == 1 &&
         !context->first_stats->next;
}

struct walk {
  const struct collection *collection;
  struct time_and_cpu now;
};

static void add_to_sum(struct sum *sum, const struct live_block *block, struct time_and_cpu now) {
  if (sum->totals.mib.blocks == sum->totals.allocs)
    return;
  mib_add(&sum->totals.mib, &sum->last,
          &(struct ended_block){block->bytes,
                                block->accesses + block->device_accesses,
                                block->born,
                                {max_u64(now.ms, block->born.ms), now.cpu}});
  sum->device_accesses += block->device_accesses;
  sum->totals.untouched_bytes += block->untouched_bytes;
}

static void add_live_block(const struct live_block *block, void *data) {
  const struct walk *walk = data;
  struct context *context = block->context;
  struct sum *sum = context ? context->extras->sum : NULL;
  if (sum && sum != &read_in_walk) {
    add_to_sum(sum, block, walk->now);
  } else if (sum) {
    const struct context_stats *stats = context->first_stats;
    if (stats->next)
      return;
    struct sum alone = start_sum(context);
    add_stats(&alone, stats, PROF_HOST);
    limit_to_peak(&alone, context);
    add_to_sum(&alone, block, walk->now);
    context_extras(context)->sum = NULL;
    finish(context, &alone, walk->collection);
  }
}

// Only live blocks, a share of a peak and the extras can change the totals behind the stats' back,
// and a context that has one of the first two gets extras.
static bool may_have_changed(struct context *context) {
  if (!context->needs_totals && context->extras == &no_extras &&
      context->flags == context->written_flags)
    return false;
  context->needs_totals = false;
  return true;
}

static void finish_or_keep(struct context *context, struct sum *sum,
                           const struct collection *collection) {
  bool has_live_blocks = sum->totals.mib.blocks < sum->totals.allocs;
  struct context_extras *extras =
      has_live_blocks || sum->totals.blocks_at_peak ? context_extras(context) : NULL;
  if (extras && has_live_blocks && collection->walks_live)
    extras->sum =
        can_be_read_in_walk(context, sum, collection) ? &read_in_walk : internal_alloc(sizeof *sum);
  if (!extras || !extras->sum)
    finish(context, sum, collection);
  else if (extras->sum != &read_in_walk)
    *extras->sum = *sum;
}

// Returns the id of the first context after the batch.
static uint64_t collect_batch(uint64_t id, uint64_t last_id, const struct collection *collection) {
  static struct sum sums[SHARD_BATCH];
  struct context *taken[SHARD_BATCH];
  size_t count = 0;
  for (; id <= last_id && count < SHARD_BATCH; id++) {
    struct context *context = context_by_id(id);
    if (collection->is_for_profile && !may_have_changed(context))
      continue;
    __builtin_prefetch(context->first_stats);
    taken[count++] = context;
  }
  struct stats_shard *held = NULL;
  for (size_t i = 0; i < count; i++)
    read_stats(taken[i], &sums[i], &held);
  shard_switch_lock(&held, NULL);
  for (size_t i = 0; i < count; i++)
    finish_or_keep(taken[i], &sums[i], collection);
  return id;
}

static void finish_after_walk(struct context *context, const struct collection *collection) {
  struct sum *sum = context->extras->sum, read_again;
  context_extras(context)->sum = NULL;
  if (sum != &read_in_walk) {
    finish(context, sum, collection);
    internal_free(sum, sizeof *sum);
    return;
  }
  struct stats_shard *held = NULL; // Its block was freed meanwhile, or it got another.
  read_stats(context, &read_again, &held);
  shard_switch_lock(&held, NULL);
  finish(context, &read_again, collection);
}

static void collect(const struct collection *collection) {
  // The stats are read before the walk, so a block that is freed in between is left out this time.
  // In the other order it would be counted twice.
  for (uint64_t id = 1, last_id = context_count(); id <= last_id;)
    id = collect_batch(id, last_id, collection);
  if (!collection->walks_live)
    return;
  struct walk walk = {collection, time_and_cpu_now()};
  heap_visit_with_counts(add_live_block, &walk);
  blocks_visit_with_counts(add_live_block, &walk);
  mappings_visit(add_live_block, &walk);
  FOR_EACH_CONTEXT (context)
    if (context->extras->sum)
      finish_after_walk(context, collection);
}

void totals_collect(bool walk_live, totals_visitor visit, void *data) {
  collect(&(struct collection){walk_live, false, visit, data});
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
static bool differ_from_written(struct context_extras *extras, const struct prof_totals *totals,
                                bool walked) {
  const size_t walked_from = offsetof(struct prof_totals, untouched_bytes);
  uint64_t hash = hash_of(totals, 0, walked_from);
  uint64_t walked_hash = hash_of(totals, walked_from, sizeof *totals);
  if (hash == extras->written_hashes[0] && (!walked || walked_hash == extras->written_hashes[1]))
    return false;
  extras->written_hashes[0] = hash;
  extras->written_hashes[1] = walked_hash;
  return true;
}

static void write_record(const struct prof_totals *totals) {
  const struct prof_mib *mib = &totals->mib;
  struct prof_brief_totals brief = {
      totals->context,        totals->flags,        mib->blocks,         totals->peak_bytes,
      totals->first_alloc_ms, totals->last_free_ms, mib->same_alloc_cpu, mib->size,
      mib->accesses,          mib->access_density};
  struct prof_totals from_brief = prof_totals_of_brief(&brief);
  if (memcmp(&from_brief, totals, sizeof *totals) == 0)
    profile_add(&(struct prof_record){PROF_BRIEF_TOTALS, PROF_FIELDS(brief)});
  else
    profile_add(&(struct prof_record){PROF_TOTALS, PROF_FIELDS(*totals)});
}

struct writing {
  bool walked;
  size_t replaced_records;
};

static void write_if_changed(struct context *context, const struct prof_totals *totals,
                             void *data) {
  struct writing *writing = data;
  if (writing->walked)
    idle_time_update(context, totals);
  if (context->extras != &no_extras &&
      !differ_from_written(context_extras(context), totals, writing->walked))
    return;
  write_record(totals);
  writing->replaced_records += context->has_written_totals;
  context->has_written_totals = true;
  context->written_flags = totals->flags;
}

size_t totals_write(bool walk_live) {
  if (walk_live)
    host_detail_write();
  blocks_write_sites();
  struct writing writing = {.walked = walk_live};
  collect(&(struct collection){walk_live, true, write_if_changed, &writing});
  return writing.replaced_records;
}
