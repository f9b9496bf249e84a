// The running figures of one context in one shard, and the peaks that they add up to.
#pragma once

#include "base/clock.h"
#include "base/hash_table.h"
#include "stats/context.h"

// The stats that one lock guards: those of a host heap, or of all blocks outside the host heap.
struct stats_shard {
  struct lock lock;
  struct hash_table by_stack; // A shortcut from a stack's hash to its stats.
  struct hash_table by_context;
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
};

// A MIB, with what merging the next block needs to know of the last.
struct running_mib {
  struct prof_mib mib;
  uint32_t last_died_ms;
  uint16_t last_alloc_cpu, last_dealloc_cpu;
};

struct context_stats {
  struct context *context;
  uint64_t allocs, bytes_allocated, live_blocks, live_bytes;
  struct peak_allowance allowance;
  // The live figures as they were at the space's peak with this number. They are saved at the first
  // change after a peak, so if the space has had a later one, the live figures above are those at
  // it.
  uint64_t peak_number, blocks_at_peak, bytes_at_peak;
  bool has_changed;
  uint32_t first_alloc_ms;
  uint64_t context_id;
  struct running_mib freed;
  uint64_t untouched_bytes;
  struct stats_shard *shard;
  struct context_stats *next; // Of the same context.
};

struct space_peak {
  _Alignas(64) struct exact_peak live;
  _Alignas(64) _Atomic uint64_t number; // Of peaks so far.
  uint64_t time_ns;
};
extern struct space_peak space_peaks[PROF_SPACES];

// Goes up when code is unloaded, after which a stack's addresses may mean other code.
extern _Atomic uint64_t unload_count;

void shard_register(struct stats_shard *shard);
uint64_t space_live_bytes(enum prof_space space);

// Pops the contexts whose stats changed since the last call, linked by next_changed.
struct context *take_changed_contexts(void);

// A reader of all contexts keeps a shard's lock for up to this many. If it took the lock anew for
// each, it would spend most of its time waiting for a busy thread.
enum { SHARD_BATCH = 64 };

// Drops the lock of `*held` and takes that of `wanted`, unless they are the same. Either may be
// NULL.
void shard_switch_lock(struct stats_shard **held, struct stats_shard *wanted);

// All that follows needs the shard's lock.

// Both return NULL when there is no memory.
struct context_stats *stats_of_context(struct stats_shard *shard, struct context *context);
struct context_stats *stats_create(struct stats_shard *shard, const struct stack *stack,
                                   uint64_t key, enum prof_space space, const char *pool,
                                   bool made_by_driver);
void stats_note_change(struct context_stats *stats);
void space_usage_left_band(struct space_usage *usage, enum prof_space space);

// `key` is the stack's hash, mixed with whatever else tells its contexts apart.
ALWAYS_INLINE struct context_stats *stats_find(struct stats_shard *shard, uint64_t key) {
  return LIKELY(shard->unload_count == unload_count) ? hash_table_get(&shard->by_stack, key) : NULL;
}

ALWAYS_INLINE void stats_before_change(struct context_stats *stats, enum prof_space space) {
  uint64_t number = atomic_load_explicit(&space_peaks[space].number, memory_order_relaxed);
  if (stats->peak_number != number) {
    stats->peak_number = number;
    stats->blocks_at_peak = stats->live_blocks;
    stats->bytes_at_peak = stats->live_bytes;
  }
  if (UNLIKELY(!stats->has_changed))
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
  stats->allocs++;
  stats->bytes_allocated += bytes;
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

ALWAYS_INLINE void stats_add_free(struct stats_shard *shard, struct context_stats *stats,
                                  enum prof_space space, uint64_t bytes, uint64_t space_bytes) {
  stats_before_change(stats, space);
  stats->live_blocks--;
  stats->live_bytes -= bytes;
  exact_peak_subtract(&stats->context->live, &stats->allowance, bytes);
  exact_peak_subtract(&space_peaks[space].live, &shard->spaces[space].allowance, space_bytes);
  space_usage_add(&shard->spaces[space], space, -space_bytes);
}

ALWAYS_INLINE void prof_range_add(struct prof_range *range, uint64_t value, bool is_first) {
  range->total += value;
  if (UNLIKELY(value < range->min || is_first))
    range->min = value;
  if (UNLIKELY(value > range->max))
    range->max = value;
}

// Merges one block into a MIB, by MemProf's definitions.
ALWAYS_INLINE void mib_add(struct running_mib *into, uint64_t bytes, uint64_t accesses,
                           struct time_and_cpu born, struct time_and_cpu died) {
  struct prof_mib *mib = &into->mib;
  bool is_first = mib->blocks == 0;
  mib->blocks++;
  // Another thread's cached clock may be ahead.
  uint32_t lifetime_ms = born.ms - died.ms < MAX_CLOCK_LAG_MS ? 0 : died.ms - born.ms;
  uint64_t density = accesses * 100 / max_u64(bytes, 1);
  prof_range_add(&mib->size, bytes, is_first);
  prof_range_add(&mib->accesses, accesses, is_first);
  prof_range_add(&mib->lifetime_ms, lifetime_ms, is_first);
  prof_range_add(&mib->access_density, density, is_first);
  prof_range_add(&mib->lifetime_density,
                 lifetime_ms > 1 ? density * 1000 / lifetime_ms : density * 1000, is_first);
  mib->migrated += born.cpu != died.cpu;
  if (!is_first) {
    mib->lifetime_overlaps += born.ms < into->last_died_ms;
    mib->same_alloc_cpu += born.cpu == into->last_alloc_cpu;
    mib->same_dealloc_cpu += died.cpu == into->last_dealloc_cpu;
  }
  into->last_died_ms = died.ms;
  into->last_alloc_cpu = born.cpu;
  into->last_dealloc_cpu = died.cpu;
}
