// Takes the stack of an allocation where no layout fits it.
#include "host/origin.h"

#include "options/options.h"
#include "stacks/driver_memory.h"
#include "stacks/driver_scope.h"

enum { DRIVER_KEY = 2 };

// For an allocation that comes before the runtime's constructor, or before its reset in a child.
void origin_catch_up(void) {
  fork_reset_if_pending();
  if (options_loaded || reentrancy.own_work)
    return;
  own_work_begin();
  options_load();
  own_work_end(false);
}

struct origin origin_take(const struct call_site *site, struct stack *stack) {
  if (origin_is_site()) {
    unwind(site, stack);
    return (struct origin){.stack = stack};
  }
  if (reentrancy.own_work)
    return (struct origin){0};
  driver_memory_note_driver_code(site->frame[FRAME_RETURN_ADDRESS]);
  driver_stack(stack);
  return (struct origin){.stack = stack, .made_by_driver = true};
}

ALWAYS_INLINE struct context_stats *stats_of_stack(struct heap *heap, const struct stack *stack,
                                                   bool made_by_driver) {
  uint64_t key = stack->hash ^ (made_by_driver ? DRIVER_KEY : 0);
  struct context_stats *stats = stats_find(&heap->shard, key);
  return stats ? stats : stats_create(&heap->shard, stack, key, PROF_HOST, NULL, made_by_driver);
}

struct context_stats *stats_by_walking(struct heap *heap, struct call_site site) {
  struct stack stack;
  struct stack_layout layout;
  unwind_with_layout(&site, &stack, &layout);
  struct context_stats *stats = stats_of_stack(heap, &stack, false);
  if (stats && layout.frame) {
    stats->layout_id = layout.id;
    layout_cache_add(&heap->shard.layouts, &site, &layout);
  }
  return stats;
}

struct context_stats *stats_of_origin(struct heap *heap, const struct origin *origin) {
  if (origin->site)
    return stats_of_site(heap, *origin->site);
  return origin->stack ? stats_of_stack(heap, origin->stack, origin->made_by_driver) : NULL;
}
