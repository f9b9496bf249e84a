// A context is one allocation call stack in one space. Each heap that allocates for it has its own
// context_stats, so that threads do not write to the same memory.
#pragma once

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

struct context {
  struct exact_peak live;
  uint64_t id, stack_id;
  enum prof_space space;
  bool made_by_driver;
  bool made_by_loader;    // The dynamic loader keeps its pointers where no leak scan finds them.
  _Atomic uint32_t flags; // prof_totals_flags
  _Atomic(struct context_stats *) first_stats;
  _Atomic(struct context *) next; // In order of id.
  struct transfers *transfers;
  _Atomic(struct access_detail *) details; // See access_detail.h.
  struct access_detail *moved_detail;      // One of those, for accesses from before a label.
  struct context *unlabelled;              // For one with a label, the context of its stack.
  const char *api;
  struct prof_frame *frames; // Kept only for MemProf's dumps, as is the heat map.
  size_t frame_count;
  uint64_t *heat;

  // For snapshots: whether it is on the list of changed contexts, and what was last recorded.
  atomic_bool has_changed;
  struct context *next_changed;
  uint64_t recorded_blocks, recorded_bytes;

  // For checkpoints.
  struct sum *sum;
  struct idle_time *idle_time;
  uint64_t written_hashes[2], written_accesses, written_detail;
  struct prof_leaks *leaks;
};

// Shards are read one after another, so a sum over them may be more than was ever live at once.
static inline uint64_t context_at_most_peak(const struct context *context, uint64_t bytes) {
  return min_u64(bytes, __atomic_load_n(&context->live.peak, __ATOMIC_RELAXED));
}

// Finds or makes the context. `pool` may be NULL. Returns NULL when there is no memory.
struct context *context_for(const struct stack *stack, enum prof_space space, const char *pool,
                            bool made_by_driver);

// The context with the same stack and this label, which may be NULL. NULL when there is no memory.
struct context *context_with_label(struct context *like, const char *label);

// The list only grows, and may be walked without a lock.
struct context *first_context(void);
size_t context_count(void);
