// Holds freed slots back, so that a late access finds them free.
#include "base/fork.h"
#include "heap/heap.h"
#include "options/options.h"

#include <string.h>

enum {
  MIN_HEAP_BYTES = 256 << 10,
  MAX_HEAP_BYTES = 16 << 20,
  LIVE_PER_QUARANTINED_BYTE = 8,
  DEFAULT_PROCESS_BYTES = 32 << 20,
  // A heap tells the process of its bytes in steps of this size, and may always hold one step.
  STEP_BYTES = 32 << 10,
};

static _Atomic uint64_t process_bytes;
CLEAR_IN_CHILD(process_bytes);

static bool has_size_option(void) {
  return options.quarantine_size_mb != QUARANTINE_BY_HEAP_SIZE;
}

// By default a small heap holds little back, but for the block that was freed last.
static uint64_t heap_limit(const struct heap *heap, uint64_t newest_bytes) {
  if (has_size_option())
    return options.quarantine_size_mb << 20;
  uint64_t share = heap->shard.spaces[PROF_HOST].live_bytes / LIVE_PER_QUARANTINED_BYTE;
  return min_u64(max_u64(share, MIN_HEAP_BYTES) + newest_bytes, MAX_HEAP_BYTES);
}

// What the other heaps leave of the process's limit.
static uint64_t room_for(const struct quarantine *quarantine) {
  uint64_t limit = has_size_option() ? options.quarantine_size_mb << 20 : DEFAULT_PROCESS_BYTES;
  uint64_t others = process_bytes - quarantine->told_bytes;
  return max_u64(limit - min_u64(limit, others), STEP_BYTES);
}

static void release_oldest(struct quarantine *quarantine, uint64_t limit) {
  uintptr_t *all = quarantine->addresses.items;
  struct heap_block block;
  while (quarantine->bytes > limit && heap_block_at(all[quarantine->oldest++], &block)) {
    quarantine->bytes -= block.chunk->slot_bytes;
    heap_give(block);
  }
  if (2 * quarantine->oldest > quarantine->addresses.count) {
    quarantine->addresses.count -= quarantine->oldest;
    memmove(all, all + quarantine->oldest, quarantine->addresses.count * sizeof *all);
    quarantine->oldest = 0;
  }
}

void heap_quarantine(struct heap_block block) {
  struct heap *heap = block.chunk->heap;
  struct quarantine *quarantine = &heap->quarantine;
  uintptr_t *newest = array_grow(&quarantine->addresses, sizeof *newest, 1);
  if (!newest) {
    heap_give(block);
    return;
  }
  *newest = block.address;
  quarantine->bytes += block.chunk->slot_bytes;
  release_oldest(quarantine,
                 min_u64(heap_limit(heap, block.chunk->slot_bytes), room_for(quarantine)));
  if (quarantine->bytes - quarantine->told_bytes + STEP_BYTES > 2 * STEP_BYTES) {
    process_bytes += quarantine->bytes - quarantine->told_bytes;
    quarantine->told_bytes = quarantine->bytes;
  }
}
