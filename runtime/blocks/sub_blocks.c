// Finds the block that a pool carves up, and nests its sub-blocks in the registry.
#include "blocks/sub_blocks.h"

#include "base/log.h"
#include "base/reentrancy.h"
#include "blocks/registry_internal.h"
#include "heap/live_blocks.h"

static bool holds(const struct tracked_block *tracked, uintptr_t address, uint64_t bytes) {
  return tracked->range.start <= address && bytes <= tracked->range.end - address;
}

// The innermost block with room for the new one. A block of the same pool is never the parent: the
// pool has handed its memory out again, so it will be closed.
static struct tracked_block *find_parent(uintptr_t address, uint64_t bytes, uint64_t pool_hash) {
  struct tracked_block *parent = NULL, *inner = tracked_block_at(registry.outermost, address);
  while (inner && inner->pool_hash != pool_hash && holds(inner, address, bytes)) {
    parent = inner;
    inner = tracked_block_at(parent->children, address);
  }
  return parent;
}

// Whether the range overlaps an outermost block that is no sub-block.
static bool crosses_a_block(uintptr_t start, uintptr_t end) {
  struct tracked_block *tracked = tracked_block_in(registry.outermost, start, end);
  return tracked && (!tracked->pool_hash || crosses_a_block(start, tracked->range.start) ||
                     crosses_a_block(tracked->range.end, end));
}

void sub_block_open(const struct call_site *site, const char *pool, uintptr_t address,
                    uint64_t bytes) {
  struct stack stack;
  unwind(site, &stack);
  if (!registry_lock())
    return;
  stand_in_for(address);
  struct tracked_block *parent = find_parent(address, bytes, pool_hash_of(pool)), *opened = NULL;
  if (!parent && (bytes > ADDRESS_LIMIT || crosses_a_block(address, address + max_u64(bytes, 1)))) {
    WARN_ONCE("pool '%s' handed out %zu bytes at %p, past the end of the allocation there; that "
              "block is left out; check the size given to gpu_memprof_pool_alloc",
              pool, bytes, (void *)address);
  } else {
    struct block block = {.address = address,
                          .bytes = bytes,
                          .space = PROF_POOL,
                          .traits = parent ? parent->block.traits : BLOCK_HOST_VISIBLE,
                          .parent = (struct block *)parent};
    opened = registry_open(block, &stack, pool);
  }
  registry_unlock(opened);
}

void sub_block_close(const struct call_site *site, const char *pool, uintptr_t address) {
  if (!registry_lock())
    return;
  uint64_t pool_hash = pool_hash_of(pool);
  struct tracked_block *tracked = tracked_block_at(registry.outermost, address);
  while (tracked && (tracked->pool_hash != pool_hash || tracked->block.address != address))
    tracked = tracked_block_at(tracked->children, address);
  if (tracked)
    registry_close(tracked);
  else if (!registry_report_if_closed(site, address, pool_hash) && !heap_is_inherited(address))
    WARN_ONCE("pool '%s' took back %p, which it had not handed out; give gpu_memprof_pool_free the "
              "name and the address that gpu_memprof_pool_alloc got",
              pool, (void *)address);
  registry_unlock(NULL);
}

void sub_blocks_close_in_heap_block(uintptr_t address) {
  // Not registry_lock: a deferred free comes here inside the guard, but with no lock held.
  guarded_lock(&registry.shard.lock.plain);
  struct tracked_block *tracked = tracked_block_at(registry.outermost, address);
  if (tracked && is_stand_in(tracked))
    registry_close(tracked);
  registry_unlock(NULL);
}
