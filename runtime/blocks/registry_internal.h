// The registry's data, for the files of this folder.
#pragma once

#include "base/range_set.h"
#include "blocks/tracked_block.h"
#include "stats/context_stats.h"

#include <sys/queue.h>

struct tracked_block {
  struct block block; // First, so that the pointers convert.
  struct range_node range;
  struct range_node *children;
  struct context_stats *stats; // NULL for a stand-in.
  struct context *context;
  uint64_t pool_hash; // 0 unless it is a sub-block.
  TAILQ_ENTRY(tracked_block) by_age;
  struct tracked_block *next_closing;
  struct time_and_cpu born, died;
  uint64_t device_accesses;
  uint64_t counters_at_open; // The sum of the host's counters then.
  uint64_t detail_accesses;  // The host's accesses from detail builds.
  uint64_t host_accesses;    // Set when it closes.
  uint32_t references;
  uint8_t granule_bits, leak_state;
  bool is_open;
  bool has_traffic; // A kernel or a copy has added to its context's transfers.
};
TAILQ_HEAD(tracked_blocks, tracked_block);

// The shard's lock guards all of it.
struct registry {
  struct stats_shard shard;
  bool is_started;
  struct range_node *outermost;
  struct hash_table handles;
  struct tracked_blocks by_age; // Those that are open or still referenced, oldest first.
  uint64_t last_serial;
};
extern struct registry registry;

// Any one block of the set that overlaps [start, end), or NULL.
static inline struct tracked_block *tracked_block_in(struct range_node *set, uintptr_t start,
                                                     uintptr_t end) {
  struct range_node *range = start < end ? range_set_find(set, start, end) : NULL;
  return range ? (void *)((char *)range - offsetof(struct tracked_block, range)) : NULL;
}

static inline struct tracked_block *tracked_block_at(struct range_node *set, uintptr_t address) {
  return tracked_block_in(set, address, address + 1);
}

static inline struct tracked_block *parent_of(const struct tracked_block *tracked) {
  return (struct tracked_block *)tracked->block.parent;
}

// A stand-in represents a heap block that a pool carves up, or that a kernel was given. The heap
// keeps that block's figures.
static inline bool is_stand_in(const struct tracked_block *tracked) {
  return !tracked->stats;
}

static inline uint64_t pool_hash_of(const char *pool) {
  return pool ? hash_text(0, pool) | 1 : 0;
}

// Returns false, with nothing locked, in a signal handler that interrupted the runtime.
bool registry_lock(void);

// Also tells the observer of the blocks that closed meanwhile, then of `opened`, if any.
void registry_unlock(struct tracked_block *opened);

// Tells the observer that an open block has another context now.
void registry_note_label(struct block *block);

// The rest needs the lock.

// Call it before the first change to the shard.
void registry_start(void);

// The open block that has `address` as its handle, or else the outermost one that holds it.
struct tracked_block *registry_find(uintptr_t address);

// Closes whatever the new block overlaps under the same parent. `stack` is NULL for a stand-in.
struct tracked_block *registry_open(struct block block, const struct stack *stack,
                                    const char *pool);
void registry_close(struct tracked_block *tracked);

// Returns true, and records a double free, if a block at `address` was closed not long ago.
bool registry_report_if_closed(const struct call_site *site, uintptr_t address, uint64_t pool_hash);

// Call live_sets_sync_peaks before any block opens or closes.
void live_sets_sync_peaks(void);
void live_sets_note_close(const struct tracked_block *tracked);

// The stand-in of the heap block that holds `address`, made if need be. NULL if there is no such
// block, or another tracked block overlaps it.
struct tracked_block *stand_in_for(uintptr_t address);

// Moves a stand-in's device accesses to the heap's counters. The heap block must be live.
void stand_in_pass_on_accesses(struct tracked_block *stand_in);
