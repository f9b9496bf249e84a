// The calls of gpu_memprof.h: pools' sub-blocks, and marks.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "stacks/modules.h"
#include "stats/timeline.h"

#define __GPU_MEMPROF__
#pragma GCC visibility push(default)
#include "include/gpu_memprof.h"
#pragma GCC visibility pop

static const char *name_of(const char *pool) {
  return pool && pool[0] ? pool : "unnamed";
}

static bool holds(const struct tracked_block *tracked, uintptr_t address, uint64_t bytes) {
  return tracked->range.start <= address && bytes <= tracked->range.end - address;
}

// The innermost block with room for it. One of the same pool is stale, and will be closed.
static struct tracked_block *find_parent(uintptr_t address, uint64_t bytes, uint64_t pool_hash) {
  struct live_block in_heap;
  if (!range_set_find(registry.outermost, address, address + 1) && heap_find(address, &in_heap) &&
      in_heap.context) {
    struct block stand_in = {.address = in_heap.address,
                             .bytes = in_heap.bytes,
                             .space = PROF_HOST,
                             .traits = BLOCK_HOST_VISIBLE,
                             .context_id = in_heap.context->id};
    if (registry_open(stand_in, NULL, NULL))
      heap_note_sub_blocks(in_heap.address);
  }
  struct tracked_block *parent = NULL, *inner;
  for (struct range_node *set = registry.outermost;
       (inner = tracked_block_of(range_set_find(set, address, address + 1))) &&
       inner->pool_hash != pool_hash && holds(inner, address, bytes);
       set = inner->children)
    parent = inner;
  return parent;
}

// Without a parent, it may only displace other sub-blocks.
static bool crosses_a_block(uintptr_t start, uintptr_t end) {
  struct tracked_block *tracked =
      start < end ? tracked_block_of(range_set_find(registry.outermost, start, end)) : NULL;
  return tracked && (!tracked->pool_hash || crosses_a_block(start, tracked->range.start) ||
                     crosses_a_block(tracked->range.end, end));
}

void gpu_memprof_pool_alloc(const char *pool, const void *ptr, size_t size) {
  uintptr_t address = (uintptr_t)ptr;
  struct stack stack;
  unwind(CALL_SITE("gpu_memprof_pool_alloc"), &stack);
  if (!address || !registry_lock())
    return;
  pool = name_of(pool);
  struct tracked_block *parent = find_parent(address, size, hash_text(0, pool) | 1),
                       *tracked = NULL;
  if (!parent && (size > ADDRESS_LIMIT || crosses_a_block(address, address + max_u64(size, 1)))) {
    WARN_ONCE("pool '%s' handed out %zu bytes at %p, past the end of the allocation there; that "
              "block is left out; check the size given to gpu_memprof_pool_alloc",
              pool, size, ptr);
  } else {
    struct block block = {.address = address,
                          .bytes = size,
                          .space = PROF_POOL,
                          .traits = parent ? parent->block.traits : BLOCK_HOST_VISIBLE,
                          .parent = (struct block *)parent};
    tracked = registry_open(block, &stack, pool);
  }
  registry_unlock(tracked);
}

void gpu_memprof_pool_free(const char *pool, const void *ptr) {
  uintptr_t address = (uintptr_t)ptr;
  if (!address || !registry_lock())
    return;
  pool = name_of(pool);
  uint64_t pool_hash = hash_text(0, pool) | 1;
  struct tracked_block *tracked =
      tracked_block_of(range_set_find(registry.outermost, address, address + 1));
  while (tracked && (tracked->pool_hash != pool_hash || tracked->block.address != address))
    tracked = tracked_block_of(range_set_find(tracked->children, address, address + 1));
  if (tracked)
    registry_close(tracked);
  else if (!registry_report_if_closed(CALL_SITE("gpu_memprof_pool_free"), address, pool_hash) &&
           !heap_is_inherited(address))
    WARN_ONCE("pool '%s' took back %p, which it had not handed out; give gpu_memprof_pool_free the "
              "name and the address that gpu_memprof_pool_alloc got",
              pool, ptr);
  registry_unlock(NULL);
}

void blocks_close_in_heap_block(uintptr_t address) {
  // A deferred free comes here inside the guard, but with no lock held.
  guarded_lock(&registry.shard.lock);
  struct tracked_block *tracked =
      tracked_block_of(range_set_find(registry.outermost, address, address + 1));
  if (tracked && !tracked->stats)
    registry_close(tracked);
  registry_unlock(NULL);
}

void gpu_memprof_mark(const char *label) {
  if (guard_is_held()) {
    WARN_ONCE("a signal handler made a mark during an allocation; that mark is missing");
    return;
  }
  reentrancy.quiet_depth++;
  guard_enter();
  lock_take(&registry.mark_lock);
  live_sets_write_mark(timeline_mark(label));
  lock_drop(&registry.mark_lock);
  reentrancy.quiet_depth--;
  guard_leave();
}
