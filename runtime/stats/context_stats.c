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
static _Atomic(struct context *) changed_contexts;
CLEAR_IN_CHILD(space_peaks);
CLEAR_IN_CHILD(shards);
CLEAR_IN_CHILD(changed_contexts);

void shard_register(struct stats_shard *shard) {
  ATOMIC_LIST_PUSH(&shards, shard, next);
}

void shard_switch_lock(struct stats_shard **held, struct stats_shard *wanted) {
  if (*held == wanted)
    return;
  if (*held)
    lock_drop(&(*held)->lock);
  if (wanted)
    lock_take(&wanted->lock);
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
  uint64_t step = max_u64(space_peaks[space].live.peak / BANDS_PER_PEAK, MIN_BAND_BYTES);
  usage->band_low = usage->live_bytes - step;
  usage->band_width = 2 * step;
  timeline_note_change(space);
}

struct context_stats *stats_of_context(struct stats_shard *shard, struct context *context) {
  struct context_stats *stats = hash_table_get(&shard->by_context, context->id);
  if (stats)
    return stats;
  stats = internal_alloc(sizeof *stats);
  if (!stats) {
    profile_note_out_of_memory();
    return NULL;
  }
  stats->context = context;
  stats->context_id = context->id;
  stats->shard = shard;
  stats->first_alloc_ms = time_and_cpu_now().ms;
  ATOMIC_LIST_PUSH(&context->first_stats, stats, next);
  hash_table_put(&shard->by_context, context->id, stats);
  return stats;
}

struct context_stats *stats_create(struct stats_shard *shard, const struct stack *stack,
                                   uint64_t key, enum prof_space space, const char *pool,
                                   bool made_by_driver) {
  if (shard->unload_count != unload_count) {
    shard->unload_count = unload_count;
    hash_table_release(&shard->by_stack);
  }
  struct context *context = context_for(stack, space, pool, made_by_driver);
  struct context_stats *stats = context ? stats_of_context(shard, context) : NULL;
  if (stats)
    hash_table_put(&shard->by_stack, key, stats);
  return stats;
}

void stats_note_change(struct context_stats *stats) {
  struct context *context = stats->context;
  stats->has_changed = true;
  if (!atomic_exchange(&context->has_changed, true))
    ATOMIC_LIST_PUSH(&changed_contexts, context, next_changed);
}

struct context *take_changed_contexts(void) {
  return atomic_exchange(&changed_contexts, NULL);
}
