// Walks and finds the live blocks of the heap.
#include "heap/live_blocks.h"
#include "heap/access_counters.h"
#include "heap/heap.h"

// How many slots a walk reads before it lets the heap's owner in again.
enum { BATCH = 512 };

static struct heap *locked_heaps;

static struct live_block describe(struct heap_block block) {
  const struct context_stats *stats = header_stats(block.header);
  return (struct live_block){.context = stats ? stats->context : NULL,
                             .address = block.address,
                             .bytes = heap_block_bytes(block),
                             .leak_state = &block.header->leak_state,
                             .born = {block.header->born_ms, block.header->cpu}};
}

static bool may_have_live_blocks(const struct chunk *chunk) {
  return chunk->heap && (chunk->live || chunk->kind == CHUNK_HUGE);
}

static void visit_batch_with_counts(struct chunk *chunk, uint32_t index, block_visitor visit,
                                    void *data) {
  for (uint32_t end = min_u64(index + BATCH, chunk->used); index < end; index++) {
    struct heap_block block = chunk_block(chunk, index);
    if (!(block.header->flags & HEADER_LIVE))
      continue;
    struct live_block live = describe(block);
    live.accesses = heap_block_accesses(block, false);
    live.untouched_bytes = untouched_bytes(block);
    visit(&live, data);
  }
}

void heap_visit_with_counts(block_visitor visit, void *data) {
  for (struct chunk *chunk = first_chunk(); chunk; chunk = chunk->next) {
    for (uint32_t index = 0; index < chunk->used && may_have_live_blocks(chunk); index += BATCH) {
      struct heap *heap = chunk->heap;
      biased_take(&heap->shard.lock);
      if (chunk->heap == heap) // A huge chunk may have gone to another heap meanwhile.
        visit_batch_with_counts(chunk, index, visit, data);
      biased_drop(&heap->shard.lock);
    }
  }
}

void heap_visit_locked(block_visitor visit, void *data) {
  for (struct chunk *chunk = first_chunk(); chunk; chunk = chunk->next) {
    uint32_t count = may_have_live_blocks(chunk) ? chunk->used : 0;
    for (uint32_t index = 0; index < count; index++) {
      if (!(chunk->headers[index].flags & HEADER_LIVE))
        continue;
      struct live_block live = describe(chunk_block(chunk, index));
      visit(&live, data);
    }
  }
}

bool heap_find(uintptr_t address, struct live_block *live) {
  struct heap_block block;
  if (!in_heap_zones(address) || !heap_block_at(address, &block) ||
      !(block.header->flags & HEADER_LIVE) || block.chunk->generation != chunk_generation ||
      address - block.address >= max_u64(heap_block_bytes(block), 1))
    return false;
  *live = describe(block);
  return true;
}

bool heap_is_inherited(uintptr_t address) {
  return in_heap_zones(address) && chunk_at(address) && !counted_chunk_at(address);
}

void heaps_lock_all(void) {
  locked_heaps = first_heap();
  for (struct heap *heap = locked_heaps; heap; heap = heap->next)
    biased_take(&heap->shard.lock);
}

void heaps_unlock_all(void) {
  for (struct heap *heap = locked_heaps; heap; heap = heap->next)
    biased_drop(&heap->shard.lock);
}

void heap_note_sub_blocks(uintptr_t address) {
  struct heap_block block;
  // The caller holds the registry's lock, so it may not take the heap's. The only other writer of a
  // live block's flags is untouched_bytes, which is atomic too.
  if (find_block((void *)address, &block))
    __atomic_fetch_or(&block.header->flags, HEADER_HAS_SUB_BLOCKS, __ATOMIC_RELAXED);
}
