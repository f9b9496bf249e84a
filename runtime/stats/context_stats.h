// The running figures of one context in one shard, and the peaks that they add up to.
#pragma once

#include "base/biased_lock.h"
#include "base/hash_table.h"
#include "stats/context.h"
#include "stats/keyed_set.h"
#include "stats/running_mib.h"

enum { RECENT_STATS = 512 };

// The stats that one lock guards: those of a host heap, or of all blocks outside the host heap.
struct stats_shard {
  struct biased_lock lock;
  struct keyed_set by_stack; // A shortcut from a stack's hash to its stats.
  struct layout_cache layouts;
  struct context_stats *last_found; // Only while there are many.
  struct stats_shard *next;
  uint64_t unload_count;
  int64_t allocs_left; // For program_clock.h: of the batch, and its size.
  uint64_t batch_allocs;
  struct space_usage {
    struct peak_allowance allowance;
    uint64_t live_bytes;
    // The timeline hears of live_bytes once it leaves this band.
    uint64_t band_low, band_width;
  } spaces[PROF_SPACES];
  // Stats that have changed lately. Most are soon as they were, and no snapshot need hear of those.
  size_t recent_count;
  struct context_stats *recent[RECENT_STATS];
};

// What stats need once a block is not brief, or is live at a peak.
struct stats_extras {
  uint64_t frees, freed_bytes; // Apart from the brief blocks.
  uint64_t blocks_at_peak, bytes_at_peak;
  uint64_t untouched_bytes;
  struct prof_mib mib; // Of freed blocks, apart from the brief ones.
};

// An allocation touches only the first cache line.
struct context_stats {
  uint64_t key; // First, for the keyed_set.
  struct context *context;
  uint64_t live_blocks, live_bytes;
  struct peak_allowance allowance;
  // The extras have the live figures as they were at the space's peak with this number. They are
  // saved at the first change after a peak, so if the space has had a later one, the live figures
  // above are those at it.
  uint64_t peak_number;
  uint32_t layout_id : LAYOUT_ID_BITS; // Of the stack, when it was last walked.
  uint32_t is_noted_for_totals : 1, is_noted_for_snapshot : 1; // That they have changed.
  uint32_t was_live : 1;                                       // At the last snapshot.
  int32_t successor; // In cache lines from here, the stats of the allocation that last came next.

  struct last_block last_freed;
  struct brief_blocks brief;
  uint32_t first_alloc_ms;
  struct stats_extras *extras; // May be NULL.
  struct stats_shard *shard;
  struct context_stats *next; // Of the same context.
};
_Static_assert(sizeof(struct context_stats) == 128, "it is part of the cost of each stack");

struct space_peak {
  _Alignas(64) struct exact_peak live;
  _Alignas(64) _Atomic uint64_t number; // Of peaks so far.
  uint64_t time_ns;
};
extern HIDDEN struct space_peak space_peaks[PROF_SPACES];

// Goes up when code is unloaded, after which a stack's addresses may mean other code.
extern HIDDEN _Atomic uint64_t unload_count;

void shard_register(struct stats_shard *shard);
uint64_t space_live_bytes(enum prof_space space);

// Pops the contexts whose stats changed since the last call. Returns the first; see next_changed.
// It takes each shard's lock.
struct context *take_changed_contexts(void);

// A reader of all contexts keeps a shard's lock for up to this many. If it took the lock anew for
// each, it would spend most of its time waiting for a busy thread.
enum { SHARD_BATCH = 64 };

// Drops the lock of `*held` and takes that of `wanted`, unless they are the same. Either may be
// NULL.
void shard_switch_lock(struct stats_shard **held, struct stats_shard *wanted);

// All that follows needs the shard's lock.

// These three return NULL when there is no memory.
struct context_stats *stats_of_context(struct stats_shard *shard, struct context *context);
struct context_stats *stats_create(struct stats_shard *shard, const struct stack *stack,
                                   uint64_t key, enum prof_space space, const char *pool,
                                   bool made_by_driver);
struct stats_extras *stats_extras(struct context_stats *stats);

// Drops the shortcuts if code was unloaded since they were made.
void shard_forget_unloaded(struct stats_shard *shard);
void stats_note_change(struct context_stats *stats);
void stats_save_for_peak(struct context_stats *stats);
void space_usage_left_band(struct space_usage *usage, enum prof_space space);

// Counts a free, whose block goes into the MIB later or never.
void stats_count_free(struct context_stats *stats, uint64_t blocks, uint64_t bytes);
void stats_add_to_mib(struct context_stats *stats, const struct ended_block *block);
// Does both.
void stats_add_freed(struct context_stats *stats, const struct ended_block *block);

static inline uint64_t stats_frees(const struct context_stats *stats) {
  return stats->brief.count + (stats->extras ? stats->extras->frees : 0);
}

static inline uint64_t stats_freed_bytes(const struct context_stats *stats) {
  return stats->brief.size.total + (stats->extras ? stats->extras->freed_bytes : 0);
}

// `key` is the stack's hash, mixed with whatever else tells its contexts apart.
ALWAYS_INLINE struct context_stats *stats_find(struct stats_shard *shard, uint64_t key) {
  return LIKELY(shard->unload_count == unload_count) ? keyed_set_get(&shard->by_stack, key) : NULL;
}

ALWAYS_INLINE void stats_before_change(struct context_stats *stats, enum prof_space space) {
  uint64_t number = atomic_load_explicit(&space_peaks[space].number, memory_order_relaxed);
  if (UNLIKELY(stats->peak_number != number)) {
    stats->peak_number = number;
    if (stats->live_blocks || stats->extras)
      stats_save_for_peak(stats);
  }
  if (UNLIKELY(!stats->is_noted_for_totals || !stats->is_noted_for_snapshot))
    stats_note_change(stats);
}

ALWAYS_INLINE void space_usage_add(struct space_usage *usage, enum prof_space space,
                                   uint64_t delta) {
  usage->live_bytes += delta;
  if (UNLIKELY(usage->live_bytes - usage->band_low > usage->band_width))
    space_usage_left_band(usage, space);
}

// `space_bytes` is what it adds to the space: 0 for a block that lies in another of that space.
ALWAYS_INLINE void stats_add_alloc(struct stats_shard *shard, struct context_stats *stats,
                                   enum prof_space space, uint64_t bytes, uint64_t space_bytes) {
  stats_before_change(stats, space);
  stats->live_blocks++;
  stats->live_bytes += bytes;
  exact_peak_add(&stats->context->live, &stats->allowance, bytes);
  struct space_peak *peak = &space_peaks[space];
  if (exact_peak_add(&peak->live, &shard->spaces[space].allowance, space_bytes)) {
    if (__libc_single_threaded)
      atomic_store_explicit(&peak->number, peak->number + 1, memory_order_relaxed);
    else
      peak->number++;
    peak->time_ns = clock_cache.ns;
  }
  space_usage_add(&shard->spaces[space], space, space_bytes);
}

// Takes a block out of the live figures. The caller also counts the free.
ALWAYS_INLINE void stats_subtract_live(struct stats_shard *shard, struct context_stats *stats,
                                       enum prof_space space, uint64_t bytes,
                                       uint64_t space_bytes) {
  stats_before_change(stats, space);
  stats->live_blocks--;
  stats->live_bytes -= bytes;
  exact_peak_subtract(&stats->context->live, &stats->allowance, bytes);
  exact_peak_subtract(&space_peaks[space].live, &shard->spaces[space].allowance, space_bytes);
  space_usage_add(&shard->spaces[space], space, -space_bytes);
}
