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

static bool holds(const struct entry *entry, uintptr_t address, uint64_t bytes) {
  return entry->range.start <= address && bytes <= entry->range.end - address;
}

// The innermost block with room for it. One of the same pool is stale, and will be closed.
static struct entry *find_parent(uintptr_t address, uint64_t bytes, uint64_t pool_hash) {
  struct live_block in_heap;
  if (!ranges_find(registry.outermost, address, address + 1) && heap_find(address, &in_heap) &&
      in_heap.context) {
    struct block stand_in = {.address = in_heap.address,
                             .bytes = in_heap.bytes,
                             .space = PROF_HOST,
                             .traits = BLOCK_HOST_VISIBLE,
                             .context_id = in_heap.context->id};
    if (entry_open(stand_in, NULL, NULL))
      heap_watch(in_heap.address);
  }
  struct entry *parent = NULL, *inner;
  for (struct range *set = registry.outermost;
       (inner = entry_at(ranges_find(set, address, address + 1))) &&
       inner->pool_hash != pool_hash && holds(inner, address, bytes);
       set = inner->children)
    parent = inner;
  return parent;
}

// Without a parent, it may only displace other sub-blocks.
static bool crosses_a_block(uintptr_t start, uintptr_t end) {
  struct entry *entry = start < end ? entry_at(ranges_find(registry.outermost, start, end)) : NULL;
  return entry && (!entry->pool_hash || crosses_a_block(start, entry->range.start) ||
                   crosses_a_block(entry->range.end, end));
}

void gpu_memprof_pool_alloc(const char *pool, const void *ptr, size_t size) {
  uintptr_t address = (uintptr_t)ptr;
  struct stack stack;
  unwind(SITE("gpu_memprof_pool_alloc"), &stack);
  if (!address || !registry_lock())
    return;
  pool = name_of(pool);
  struct entry *parent = find_parent(address, size, hash_text(0, pool) | 1), *entry = NULL;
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
    entry = entry_open(block, &stack, pool);
  }
  registry_unlock(entry);
}

void gpu_memprof_pool_free(const char *pool, const void *ptr) {
  uintptr_t address = (uintptr_t)ptr;
  if (!address || !registry_lock())
    return;
  pool = name_of(pool);
  uint64_t pool_hash = hash_text(0, pool) | 1;
  struct entry *entry = entry_at(ranges_find(registry.outermost, address, address + 1));
  while (entry && (entry->pool_hash != pool_hash || entry->block.address != address))
    entry = entry_at(ranges_find(entry->children, address, address + 1));
  if (entry)
    entry_close(entry);
  else if (!entry_report_if_closed(SITE("gpu_memprof_pool_free"), address, pool_hash) &&
           !heap_is_inherited(address))
    WARN_ONCE("pool '%s' took back %p, which it had not handed out; give gpu_memprof_pool_free the "
              "name and the address that gpu_memprof_pool_alloc got",
              pool, ptr);
  registry_unlock(NULL);
}

void blocks_close_in_heap_block(uintptr_t address) {
  // A deferred free comes here inside the guard, but with no lock held.
  guarded_lock(&registry.ledger.lock);
  struct entry *entry = entry_at(ranges_find(registry.outermost, address, address + 1));
  if (entry && !entry->tally)
    entry_close(entry);
  registry_unlock(NULL);
}

void gpu_memprof_mark(const char *label) {
  if (guard_is_held()) {
    WARN_ONCE("a signal handler made a mark during an allocation; that mark is missing");
    return;
  }
  this_thread.quiet_depth++;
  guard_enter();
  lock_take(&registry.mark_lock);
  past_write_mark(timeline_mark(label));
  lock_drop(&registry.mark_lock);
  this_thread.quiet_depth--;
  guard_leave();
}
