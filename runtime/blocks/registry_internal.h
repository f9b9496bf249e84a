// The inside of a block, shared by the files that keep blocks, pools and their history.
#pragma once

#include "base/range_set.h"
#include "blocks/tracked_block.h"
#include "stats/context_stats.h"

struct tracked_block {
  struct block block;
  struct range_node range;
  struct range_node *children;
  struct context_stats *stats; // NULL for the stand-in of a heap block that a pool carves up.
  uint64_t pool_hash;          // 0 unless it is a sub-block.
  struct tracked_block *older, *newer;
  struct tracked_block *next_closing;
  struct time_and_cpu born, died;
  uint64_t device_accesses;
  uint64_t counter_sum;     // The counters' sum when it opened; once closed, the host's accesses.
  uint64_t detail_accesses; // The host's accesses from detail builds.
  uint32_t references;
  uint8_t granule_bits, leak_state;
  bool is_open;
};

// The ledger's lock guards all of it.
extern struct registry {
  struct stats_shard shard;
  struct lock mark_lock; // Keeps marks in order; taken before any other.
  bool is_registered;
  struct range_node *outermost;
  struct hash_table handles;
  struct tracked_block *newest; // Of the entries that are open or still referenced.
  uint64_t last_serial;
} registry;

static inline struct tracked_block *tracked_block_of(struct range_node *range) {
  return range ? (struct tracked_block *)((char *)range - offsetof(struct tracked_block, range))
               : NULL;
}

static inline struct tracked_block *parent_of(const struct tracked_block *tracked) {
  return (struct tracked_block *)tracked->block.parent;
}

// Returns false, with nothing locked, in a signal handler that interrupted the runtime.
bool registry_lock(void);

// Also tells the observer of the entries that closed meanwhile, then of `opened`, if any.
void registry_unlock(struct tracked_block *opened);

// Closes whatever it overlaps under the same parent. `stack` is NULL for a stand-in.
struct tracked_block *registry_open(struct block block, const struct stack *stack,
                                    const char *pool);
void registry_close(struct tracked_block *tracked);

// Returns true, and records a double free, if a block at `address` was closed not long ago.
bool registry_report_if_closed(const struct call_site *site, uintptr_t address, uint64_t pool_hash);

// Call live_sets_sync_peaks before any entry opens or closes.
void live_sets_sync_peaks(void);
void live_sets_note_close(const struct tracked_block *tracked);
void live_sets_write_mark(uint64_t mark);
void live_sets_after_fork(void);
