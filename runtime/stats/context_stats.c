// Makes context_stats, and keeps the lists of shards and of contexts that changed.
#include "stats/context_stats.h"

#include "base/atomic_list.h"
#include "base/fork.h"
#include "profile/record_queue.h"
#include "stats/timeline.h"

enum { MIN_BAND_BYTES = 256, BANDS_PER_PEAK = 64 };

struct space_peak space_peaks[PROF_SPACES];
_Atomic uint64_t unload_count;

static _Atomic(struct stats_shard *) shards;
static atomic_size_t shard_count;
static _Atomic uint32_t changed_contexts; // The id of the first.
CLEAR_IN_CHILD(space_peaks);
CLEAR_IN_CHILD(shards);
CLEAR_IN_CHILD(shard_count);
CLEAR_IN_CHILD(changed_contexts);

void shard_register(struct stats_shard *shard) {
  ATOMIC_LIST_PUSH(&shards, shard, next);
  shard_count++;
}

void shard_switch_lock(struct stats_shard **held, struct stats_shard *wanted) {
  if (*held == wanted)
    return;
  if (*held)
    biased_drop(&(*held)->lock);
  if (wanted)
    biased_take(&wanted->lock);
  *held = wanted;
}

uint64_t space_live_bytes(enum prof_space space) {
  uint64_t bytes = 0;
  for (struct stats_shard *shard = shards; shard; shard = shard->next)
    bytes += __atomic_load_n(&shard->spaces[space].live_bytes, __ATOMIC_RELAXED);
  // The shards were read at slightly different times.
  return min_u64(bytes, __atomic_load_n(&space_peaks[space].live.peak, __ATOMIC_RELAXED));
}

void space_usage_left_band(struct space_usage *usage, enum prof_space space) {
  // Leaving a band costs a look at every shard, so with many the bands are wider.
  uint64_t step =
      max_u64(space_peaks[space].live.peak / BANDS_PER_PEAK, MIN_BAND_BYTES * shard_count);
  usage->band_low = usage->live_bytes - step;
  usage->band_width = 2 * step;
  timeline_note_change(space);
}

void shard_forget_unloaded(struct stats_shard *shard) {
  if (shard->unload_count == unload_count)
    return;
  shard->unload_count = unload_count;
  for (size_t i = 0; shard->by_stack.entries && i <= shard->by_stack.mask; i++) {
    struct context_stats *stats =
        (struct context_stats *)(shard->by_stack.entries[i] % ADDRESS_LIMIT);
    if (stats)
      stats->key = 0; // It can still be found as a successor.
  }
  keyed_set_release(&shard->by_stack);
  layout_cache_clear(&shard->layouts);
}

struct context_stats *stats_of_context(struct stats_shard *shard, struct context *context) {
  for (struct context_stats *stats = context->first_stats; stats; stats = stats->next)
    if (stats->shard == shard)
      return stats;
  struct context_stats *stats = internal_alloc(sizeof *stats);
  if (!stats) {
    profile_note_out_of_memory();
    return NULL;
  }
  stats->context = context;
  stats->last_freed = NO_LAST_BLOCK;
  stats->shard = shard;
  stats->first_alloc_ms = time_and_cpu_now().ms;
  ATOMIC_LIST_PUSH(&context->first_stats, stats, next);
  return stats;
}

struct context_stats *stats_create(struct stats_shard *shard, const struct stack *stack,
                                   uint64_t key, enum prof_space space, const char *pool,
                                   bool made_by_driver) {
  shard_forget_unloaded(shard);
  struct context *context = context_for(stack, space, pool, made_by_driver);
  struct context_stats *stats = context ? stats_of_context(shard, context) : NULL;
  if (stats) {
    stats->key = key;
    stats->layout_id = 0;
    keyed_set_add(&shard->by_stack, &stats->key);
  }
  return stats;
}

struct stats_extras *stats_extras(struct context_stats *stats) {
  if (LIKELY(stats->extras))
    return stats->extras;
  stats->extras = internal_alloc(sizeof *stats->extras);
  if (!stats->extras)
    profile_note_out_of_memory();
  return stats->extras;
}

void stats_save_for_peak(struct context_stats *stats) {
  struct stats_extras *extras = stats_extras(stats);
  if (!extras)
    return;
  extras->blocks_at_peak = stats->live_blocks;
  extras->bytes_at_peak = stats->live_bytes;
}

void stats_count_free(struct context_stats *stats, uint64_t blocks, uint64_t bytes) {
  struct stats_extras *extras = stats_extras(stats);
  if (!extras)
    return;
  extras->frees += blocks;
  extras->freed_bytes += bytes;
}

void stats_add_to_mib(struct context_stats *stats, const struct ended_block *block) {
  struct stats_extras *extras = stats_extras(stats);
  if (!extras)
    return;
  if (stats->brief.count == UINT16_MAX) {
    stats_count_free(stats, stats->brief.count, stats->brief.size.total);
    mib_add_brief(&extras->mib, &stats->brief);
    stats->brief = (struct brief_blocks){0};
  }
  mib_add(&extras->mib, &stats->last_freed, block);
  stats_note_change(stats);
}

void stats_add_freed(struct context_stats *stats, const struct ended_block *block) {
  stats_count_free(stats, 1, block->bytes);
  stats_add_to_mib(stats, block);
}

static void list_for_snapshot(struct context *context) {
  if (atomic_exchange(&context->needs_snapshot, true))
    return;
  context->next_changed = changed_contexts;
  while (!atomic_compare_exchange_weak(&changed_contexts, &context->next_changed, context->id))
    continue;
}

static void sift_recent(struct stats_shard *shard) {
  for (size_t i = 0; i < shard->recent_count; i++) {
    struct context_stats *stats = shard->recent[i];
    if (stats->live_blocks || stats->was_live)
      list_for_snapshot(stats->context);
    else
      stats->is_noted_for_snapshot = false;
  }
  shard->recent_count = 0;
}

void stats_note_change(struct context_stats *stats) {
  if (!stats->is_noted_for_totals) {
    stats->is_noted_for_totals = true;
    atomic_store_explicit(&stats->context->needs_totals, true, memory_order_release);
  }
  if (stats->is_noted_for_snapshot)
    return;
  struct stats_shard *shard = stats->shard;
  if (shard->recent_count == RECENT_STATS)
    sift_recent(shard);
  stats->is_noted_for_snapshot = true;
  shard->recent[shard->recent_count++] = stats;
}

struct context *take_changed_contexts(void) {
  for (struct stats_shard *shard = shards; shard; shard = shard->next) {
    if (!__atomic_load_n(&shard->recent_count, __ATOMIC_RELAXED))
      continue;
    biased_take(&shard->lock);
    sift_recent(shard);
    biased_drop(&shard->lock);
  }
  return context_by_id(atomic_exchange(&changed_contexts, 0));
}
