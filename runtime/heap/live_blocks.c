// Shows the core the live blocks of the heap.
#include "heap/live_blocks.h"
#include "base/reentrancy.h"
#include "heap/access_counters.h"
#include "heap/heap.h"
#include "heap/thread_state.h"
#include "host/allocator.h"

// How many slots a walk reads before it lets the heap's owner in again.
enum { BATCH = 512 };

static struct heap *stopped_heaps;

static struct live_block describe(struct place place) {
  const struct tally *tally = slot_tally(place.slot);
  return (struct live_block){.context = tally ? tally->context : NULL,
                             .address = place.address,
                             .bytes = place_bytes(place),
                             .leak_state = &place.slot->leak_state,
                             .born = {place.slot->born_ms, place.slot->cpu}};
}

static void walk_batch(struct chunk *chunk, uint32_t index, block_visitor visit, void *data,
                       bool measure) {
  for (uint32_t end = min_u64(index + BATCH, chunk->used); index < end; index++) {
    struct place place = {chunk, chunk->slots + index, chunk->first + index * chunk->slot_bytes};
    if (!(place.slot->flags & SLOT_LIVE))
      continue;
    struct live_block block = describe(place);
    if (measure) {
      block.accesses = place_accesses(place, false);
      block.untouched_bytes = untouched_bytes(place);
    }
    visit(&block, data);
  }
}

void heap_walk(block_visitor visit, void *data, bool measure) {
  for (struct chunk *chunk = first_chunk(); chunk; chunk = chunk->next) {
    struct heap *heap = chunk->heap;
    for (uint32_t index = 0;
         heap && index < chunk->used && (chunk->live || chunk->kind == CHUNK_HUGE);
         index += BATCH) {
      if (measure)
        lock_take(&heap->ledger.lock);
      if (chunk->heap == heap) // A huge chunk may have changed hands.
        walk_batch(chunk, index, visit, data, measure);
      if (measure)
        lock_drop(&heap->ledger.lock);
    }
  }
}

bool heap_find(uintptr_t address, struct live_block *block) {
  struct place place;
  if (!in_heap_zones(address) || !place_of(address, &place) || !(place.slot->flags & SLOT_LIVE) ||
      place.chunk->generation != chunk_generation ||
      address - place.address >= max_u64(place_bytes(place), 1))
    return false;
  *block = describe(place);
  return true;
}

bool heap_is_inherited(uintptr_t address) {
  return in_heap_zones(address) && chunk_at(address) && !counted_chunk_at(address);
}

void heap_stop_all(void) {
  stopped_heaps = first_heap();
  for (struct heap *heap = stopped_heaps; heap; heap = heap->next)
    lock_take(&heap->ledger.lock);
}

void heap_resume_all(void) {
  for (struct heap *heap = stopped_heaps; heap; heap = heap->next)
    lock_drop(&heap->ledger.lock);
}

void heap_watch(uintptr_t address) {
  struct place place;
  // Not under the heap's lock, which comes before the caller's. Only a walk writes the flags too,
  // and it does so the same way.
  if (find_block((void *)address, &place))
    __atomic_fetch_or(&place.slot->flags, SLOT_WATCHED, __ATOMIC_RELAXED);
}

void host_after_fork(void) {
  chunks_after_fork();
  seats_after_fork();
  heaps_after_fork();
  shadow_after_fork();
}
