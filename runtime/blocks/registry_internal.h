// The inside of a block, shared by the files that keep blocks, pools and their history.
#pragma once

#include "base/range_set.h"
#include "blocks/tracked_block.h"
#include "stats/context_stats.h"

struct entry {
  struct block block;
  struct range range;
  struct range *children;
  struct tally *tally; // NULL for the stand-in of a heap block that a pool carves up.
  uint64_t pool_hash;  // 0 unless it is a sub-block.
  struct entry *older, *newer;
  struct entry *next_closing;
  struct moment born, died;
  uint64_t device_accesses;
  uint64_t shadow_count;    // The counters' sum when it opened; once closed, the host's accesses.
  uint64_t detail_accesses; // The host's accesses from detail builds.
  uint32_t references;
  uint8_t granule_bits, leak_state;
  bool is_open;
};

// The ledger's lock guards all of it.
extern struct registry {
  struct ledger ledger;
  struct lock mark_lock; // Keeps marks in order; taken before any other.
  bool is_registered;
  struct range *outermost;
  struct table handles;
  struct entry *newest; // Of the entries that are open or still referenced.
  uint64_t last_serial;
} registry;

static inline struct entry *entry_at(struct range *range) {
  return range ? (struct entry *)((char *)range - offsetof(struct entry, range)) : NULL;
}

static inline struct entry *parent_of(const struct entry *entry) {
  return (struct entry *)entry->block.parent;
}

// Returns false, with nothing locked, in a signal handler that interrupted the runtime.
bool registry_lock(void);

// Also tells the observer of the entries that closed meanwhile, then of `opened`, if any.
void registry_unlock(struct entry *opened);

// Closes whatever it overlaps under the same parent. `stack` is NULL for a stand-in.
struct entry *entry_open(struct block block, const struct stack *stack, const char *pool);
void entry_close(struct entry *entry);

// Returns true, and records a double free, if a block at `address` was closed not long ago.
bool entry_report_if_closed(const struct site *site, uintptr_t address, uint64_t pool_hash);

// Call past_prepare before any entry opens or closes.
void past_prepare(void);
void past_note_close(const struct entry *entry);
void past_write_mark(uint64_t mark);
void past_after_fork(void);
