// Who is allocating, and which stats of a heap the allocation belongs to.
#pragma once

#include "base/fork.h"
#include "heap/heap.h"

struct origin {
  const struct call_site *site; // If not NULL, the stack is the program's own at this site.
  const struct stack *stack;    // Else it is this one, and NULL means: do not record.
  bool made_by_driver;
};

void origin_catch_up(void);

// Whether the origin of an allocation is simply its site.
ALWAYS_INLINE bool origin_is_site(void) {
  if (UNLIKELY(!fork_marker[0]))
    origin_catch_up();
  return LIKELY(!reentrancy.own_work && !in_driver());
}

// Takes the stack now, so that the origin outlives the site.
struct origin origin_take(const struct call_site *site, struct stack *stack);

// The rest needs the heap's lock, and returns NULL if the allocation is not recorded.

struct context_stats *stats_by_walking(struct heap *heap, struct call_site site);
struct context_stats *stats_of_origin(struct heap *heap, const struct origin *origin);

// From this many stacks on, the set and the stats seldom are in the CPU's cache.
enum { MANY_STACKS = 8192 };

ALWAYS_INLINE struct context_stats *successor_of(struct context_stats *stats) {
  return (struct context_stats *)((char *)stats + (intptr_t)stats->successor * CACHE_LINE_BYTES);
}

// Stacks often come in the same order as before. Then the stats were fetched during the last
// allocation, and the set is not needed.
ALWAYS_INLINE struct context_stats *find_among_many(struct stats_shard *shard, uint64_t hash) {
  struct context_stats *last = shard->last_found, *stats = last ? successor_of(last) : NULL;
  if (!stats || stats->key != hash) {
    stats = keyed_set_get(&shard->by_stack, hash);
    if (!stats)
      return NULL;
    intptr_t lines = ((intptr_t)stats - (intptr_t)last) / CACHE_LINE_BYTES;
    if (last && lines == (int32_t)lines)
      last->successor = (int32_t)lines;
    __builtin_prefetch(&stats->brief);
  }
  shard->last_found = stats;
  __builtin_prefetch(successor_of(stats));
  __builtin_prefetch(&successor_of(stats)->brief);
  return stats;
}

ALWAYS_INLINE struct context_stats *stats_of_site(struct heap *heap, struct call_site site) {
  struct stats_shard *shard = &heap->shard;
  if (UNLIKELY(!shard->layouts.entries || shard->unload_count != unload_count))
    return stats_by_walking(heap, site);
  struct stack_layout *layout = layout_set(&shard->layouts, &site);
#pragma clang loop unroll(disable)
  for (const struct stack_layout *end = layout + LAYOUT_WAYS; layout < end; layout++) {
    uint64_t hash = layout_hash(layout, &site);
    if (UNLIKELY(!hash))
      continue;
    bool are_few = shard->by_stack.count < MANY_STACKS;
    // With this the CPU can go on before it has the hash.
    if (LIKELY(are_few && hash == layout->last_hash))
      return layout->last_found;
    struct context_stats *stats =
        are_few ? keyed_set_get(&shard->by_stack, hash) : find_among_many(shard, hash);
    if (LIKELY(stats && stats->layout_id == layout->id)) {
      layout->last_hash = hash;
      layout->last_found = stats;
      return stats;
    }
  }
  return stats_by_walking(heap, site);
}
