// A context is one allocation call stack in one space. Each heap that allocates for it has its own
// context_stats, so that threads do not write to the same memory.
#pragma once

#include "base/array.h"
#include "format/schema.h"
#include "stacks/unwind.h"
#include "stats/exact_peak.h"
#include "stats/site_rows.h"

struct context_stats;

// What only blocks that a GPU can reach have. Guarded by the registry's lock.
struct transfers {
  struct prof_traffic device;
  uint64_t copied_in, copied_out;
  uint64_t freed_device_accesses;
  struct site_rows rows; // They add up to `device`.
  bool has_new_rows;
};

// What most contexts of a program with many stacks never need.
struct context_extras {
  struct transfers *transfers;
  _Atomic(struct access_detail *) details; // See access_detail.h.
  struct access_detail *moved_detail;      // One of those, for accesses from before a label.
  struct context *unlabelled;              // For one with a label, the context of its stack.
  struct prof_frame *frames;               // Kept only for MemProf's dumps, as are the offsets.
  size_t frame_count;
  struct array offsets;                     // Of struct prof_offset_counts.
  uint64_t recorded_blocks, recorded_bytes; // At the last snapshot.

  // For checkpoints.
  struct sum *sum;
  struct idle_time *idle_time;
  uint64_t written_hashes[2], written_accesses, written_detail;
  struct prof_leaks *leaks;
};

// What a context has before it needs extras of its own.
extern const struct context_extras no_extras;

struct context {
  uint64_t stack_id; // First, as the key of a keyed_set.
  struct exact_peak live;
  _Atomic(struct context_stats *) first_stats;
  _Atomic(const struct context_extras *) extras; // Never NULL. To write, call context_extras.
  const char *api;
  uint32_t id;
  uint32_t next_changed; // The id of the next on the list of contexts that a snapshot must read.
  _Atomic uint8_t flags; // prof_totals_flags
  uint8_t written_flags; // As the last checkpoint saw them.
  uint8_t space;         // prof_space
  bool made_by_driver;
  bool made_by_loader; // The dynamic loader keeps its pointers where no leak scan finds them.
  bool has_written_totals;
  atomic_bool needs_snapshot, needs_totals; // Its stats have changed since the last.
};
_Static_assert(sizeof(struct context) == 80, "it is part of the cost of each stack");

// Makes them if need be. NULL when there is no memory.
struct context_extras *context_extras(struct context *context);

// The same for the transfers.
struct transfers *context_transfers(struct context *context);

// Shards are read one after another, so a sum over them may be more than was ever live at once.
static inline uint64_t context_at_most_peak(const struct context *context, uint64_t bytes) {
  return min_u64(bytes, __atomic_load_n(&context->live.peak, __ATOMIC_RELAXED));
}

// Finds or makes the context. `pool` may be NULL. Returns NULL when there is no memory.
struct context *context_for(const struct stack *stack, enum prof_space space, const char *pool,
                            bool made_by_driver);

// The context with the same stack and this label, which may be NULL. NULL when there is no memory.
struct context *context_with_label(struct context *like, const char *label);

// Ids count from 1. NULL for 0, and past the last. None of these needs a lock.
struct context *context_by_id(uint64_t id);
size_t context_count(void);

#define FOR_EACH_CONTEXT(context)                                                                  \
  for (struct context * (context) = context_by_id(1); (context);                                   \
       (context) = context_by_id((context)->id + 1))
