// Finds the block to label: a tracked block, a block of the heap, or a mapping.
#include "blocks/labels.h"

#include "base/fork.h"
#include "base/reentrancy.h"
#include "blocks/mappings.h"
#include "blocks/registry_internal.h"
#include "heap/access_counters.h"
#include "heap/live_blocks.h"
#include "stats/relabel.h"

static void set_context(struct tracked_block *tracked, struct context *context) {
  tracked->context = context;
  tracked->block.context_id = context->id;
}

static bool label_tracked(uintptr_t address, const char *label) {
  struct block *block = block_find(address);
  struct tracked_block *tracked = (struct tracked_block *)block;
  if (!block || !registry_lock())
    return false;
  if (tracked->is_open) {
    bool was_used = tracked->has_traffic || tracked->detail_accesses;
    tracked->stats =
        stats_relabel(tracked->stats, label,
                      (struct moved_block){block->bytes, block->bytes, tracked->born.ms, was_used});
    set_context(tracked, tracked->stats->context);
  }
  registry_unlock(NULL);
  registry_note_label(block);
  block_release(block);
  return true;
}

// The heap's lock comes before the registry's.
static void relabel_locked(struct heap_block block, const char *label) {
  bool has_stand_in = block.header->flags & HEADER_HAS_SUB_BLOCKS;
  if (has_stand_in)
    lock_take(&registry.shard.lock.plain);
  struct tracked_block *stand_in =
      has_stand_in ? tracked_block_at(registry.outermost, block.address) : NULL;
  uint64_t bytes = heap_block_bytes(block);
  bool was_used = heap_block_accesses(block, false) || (stand_in && stand_in->has_traffic);
  struct context_stats *stats =
      stats_relabel(header_stats(block.header), label,
                    (struct moved_block){bytes, bytes, block.header->born_ms, was_used});
  block.header->stats_index = stats_index_of(stats);
  if (stand_in && is_stand_in(stand_in))
    set_context(stand_in, stats->context);
  if (has_stand_in)
    lock_drop(&registry.shard.lock.plain);
}

static bool label_in_heap(uintptr_t address, const char *label) {
  struct live_block live;
  struct heap_block block;
  if (!heap_find(address, &live) || !find_block((void *)live.address, &block))
    return false;
  struct biased_lock *lock = &block.chunk->heap->shard.lock;
  guarded_biased_take(lock);
  if (block.header->flags & HEADER_LIVE && header_stats(block.header))
    relabel_locked(block, label);
  guarded_biased_drop(lock);
  return true;
}

void label_block(uintptr_t address, const char *label) {
  if (guard_is_held())
    return;
  fork_check();
  if (!label_tracked(address, label) && !label_in_heap(address, label))
    mapping_label(address, label);
}
