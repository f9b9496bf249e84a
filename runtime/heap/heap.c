// Finds heaps for threads, slots for size classes, and pages to give back.
#include "heap/heap.h"

#include "base/atomic_list.h"
#include "base/fork.h"
#include "heap/thread_state.h"

#include <errno.h>
#include <sys/mman.h>

enum {
  MAX_HEAPS = 256,
  // A class's chunks grow fourfold from this size, which keeps a small heap's address space small.
  FIRST_CHUNK_BYTES = 256 << 10,
  CHUNK_GROWTHS = 4,
  COLOURS = 61,

  PURGE_CHECK_BYTES = 512 << 10,
  MIN_PURGE_BYTES = 1 << 20,
  LIVE_PER_IDLE_BYTE = 8,
  RETAKEN_PER_IDLE_BYTE = 2,
  MOST_SPARED_BYTES = 8 << 20,
};

THREAD_LOCAL struct heap *own_heap;

static _Atomic(struct heap *) heaps;
static atomic_size_t heap_count, shared_count;
static _Atomic uintptr_t next_base = ZONE_CLASSES;

static struct heap *add_heap(bool locked) {
  struct heap *heap = internal_alloc(sizeof *heap);
  if (!heap)
    return NULL;
  heap->shard.lock.plain.holder = locked ? ANY_HOLDER : 0;
  shard_register(&heap->shard);
  ATOMIC_LIST_PUSH(&heaps, heap, next);
  heap_count++;
  return heap;
}

// With more threads than heaps, the later threads take the heaps in turn.
static struct heap *next_shared_heap(void) {
  struct heap *heap = heaps;
  for (size_t turn = shared_count++ % MAX_HEAPS; turn && heap && heap->next; turn--)
    heap = heap->next;
  return heap;
}

struct heap *heap_choose(void) {
  struct thread_state *thread = thread_state_acquire();
  if (thread && !thread->heap && heap_count < MAX_HEAPS)
    thread->heap = add_heap(false);
  if (thread && thread->heap) {
    owned_lock = &thread->heap->shard.lock;
    own_heap = thread->heap;
  } else {
    own_heap = heaps ? next_shared_heap() : add_heap(false);
  }
  return own_heap;
}

struct heap *heap_lock_any(void) {
  for (struct heap *heap = heaps; heap; heap = heap->next)
    if (biased_try(&heap->shard.lock))
      return heap;
  return add_heap(true);
}

struct heap *first_heap(void) {
  return heaps;
}

static void forget_heaps(void) {
  heaps = NULL;
  own_heap = NULL;
  heap_count = 0;
}
RUN_IN_CHILD(forget_heaps);

static uint64_t class_bytes(unsigned class) {
  static const uint16_t tiny[TINY_CLASSES] = {16, 32, 64, 96, 128, 160, 192, 256};
  if (class < TINY_CLASSES)
    return tiny[class];
  unsigned step = class - TINY_CLASSES, steps = 1 << STEP_BITS;
  return (uint64_t)(steps + 1 + step % steps) << (TINY_BITS - STEP_BITS + step / steps);
}

static unsigned granule_bits_of(uint64_t slot_bytes) {
  return min_u64(__builtin_ctzll(slot_bytes), MAX_GRANULE_BITS);
}

unsigned aligned_class_of(uint64_t bytes, uint64_t alignment) {
  unsigned class = class_of(max_u64(bytes, alignment));
  while (class < CLASSES && UINT64_C(1) << granule_bits_of(class_bytes(class)) < alignment)
    class++;
  return class;
}

// Slot 0 starts a little way in, by an amount that spreads the classes over the cache's sets. That
// margin, and a page at the end, also keep a slight overrun from faulting where libc's would not.
static struct chunk lay_out(unsigned class, unsigned growths, uintptr_t base) {
  struct chunk chunk = {.kind = CHUNK_CLASS, .class = class, .base = base};
  chunk.slot_bytes = class_bytes(class);
  chunk.reciprocal = UINT64_MAX / chunk.slot_bytes + 1;
  chunk.granule_bits = granule_bits_of(chunk.slot_bytes);
  uint64_t margin = round_up((1 + (base >> ABI_CHUNK_BITS) * 7 % COLOURS) * CACHE_LINE_BYTES,
                             UINT64_C(1) << chunk.granule_bits);
  uint64_t wanted = max_u64(FIRST_CHUNK_BYTES, chunk.slot_bytes) << 2 * growths;
  chunk.capacity = min_u64(wanted, CHUNK_BYTES - margin - PAGE_BYTES) / chunk.slot_bytes;
  chunk.plain_slots = chunk.capacity;
  chunk.first = base + margin;
  chunk.span_bytes = round_up(margin + chunk.capacity * chunk.slot_bytes, PAGE_BYTES) + PAGE_BYTES;
  return chunk;
}

static struct chunk *install_with_headers(struct chunk model) {
  size_t header_bytes = model.capacity * sizeof *model.headers;
  model.headers = internal_alloc(header_bytes);
  struct chunk *chunk = model.headers ? chunk_install(&model, NULL) : NULL;
  if (!chunk)
    internal_free(model.headers, header_bytes);
  return chunk;
}

static struct chunk *map_chunk(struct heap *heap, unsigned class, unsigned growths) {
  for (;;) {
    uintptr_t base = atomic_fetch_add(&next_base, CHUNK_BYTES);
    if (base >= ZONE_HUGE)
      return NULL;
    struct chunk model = lay_out(class, growths, base);
    model.heap = heap;
    enum map_result result = chunk_at(base) ? MAP_TAKEN : zone_map(base, model.span_bytes, 0);
    if (result == MAP_TAKEN)
      continue;
    if (result == MAP_DONE) {
      struct chunk *chunk = install_with_headers(model);
      if (chunk)
        return chunk;
      zone_unmap(base, model.span_bytes);
    }
    // Gives the addresses back, unless another thread has taken later ones.
    uintptr_t after = base + CHUNK_BYTES;
    atomic_compare_exchange_strong(&next_base, &after, base);
    return NULL;
  }
}

static struct chunk *add_chunk(struct heap *heap, unsigned class) {
  uint8_t *growths = &heap->chunk_counts[class];
  struct chunk *chunk = map_chunk(heap, class, *growths);
  if (chunk && *growths < CHUNK_GROWTHS) {
    *growths += 1;
  } else if (!chunk && *growths) { // Near `ulimit -v`, a small one may still fit.
    *growths = 0;
    chunk = map_chunk(heap, class, 0);
  }
  if (chunk)
    chunk->is_available = true;
  heap->available[class] = chunk;
  return chunk;
}

static uint64_t idle_bytes(const struct chunk *chunk) {
  if (chunk->slot_bytes >= LARGE_BYTES)
    return chunk->dirty * chunk->slot_bytes;
  return chunk->live ? 0 : chunk->used * chunk->slot_bytes;
}

static void purge_chunk(struct chunk *chunk) {
  if (chunk->slot_bytes < LARGE_BYTES) {
    if (pages_discard(chunk->base, chunk->span_bytes)) {
      chunk->used = 0;
      chunk->first_free = 0;
    }
    return;
  }
  // The slots that were freed since the last purge are the first on the list.
  for (uint32_t next = chunk->first_free; chunk->dirty; chunk->dirty--) {
    struct block_header *header = &chunk->headers[next - 1];
    if (pages_discard(chunk->first + (next - 1) * chunk->slot_bytes, chunk->slot_bytes))
      header->flags = HEADER_FRESH;
    next = header->next_free;
  }
}

static uint64_t heap_idle_bytes(const struct heap *heap) {
  uint64_t bytes = 0;
  for (unsigned class = 0; class < CLASSES; class++)
    for (const struct chunk *chunk = heap->available[class]; chunk; chunk = chunk->next_available)
      bytes += idle_bytes(chunk);
  return bytes;
}

void heap_purge(struct heap *heap) {
  for (unsigned class = 0; class < CLASSES; class++)
    for (struct chunk *chunk = heap->available[class]; chunk; chunk = chunk->next_available)
      if (idle_bytes(chunk) >= LARGE_BYTES)
        purge_chunk(chunk);
}

// Idle pages are only a cost once the process is about to grow. A heap that keeps taking back
// what it purged may keep more, since it pays for each page with a fault.
static void note_fresh(struct heap *heap, uint64_t bytes) {
  heap->fresh_bytes += bytes;
  if (heap->fresh_bytes < PURGE_CHECK_BYTES)
    return;
  heap->fresh_bytes = 0;
  uint64_t live_bytes = heap->shard.spaces[PROF_HOST].live_bytes;
  uint64_t spared_bytes = min_u64(heap->retaken_bytes / RETAKEN_PER_IDLE_BYTE, MOST_SPARED_BYTES);
  if (heap_idle_bytes(heap) >
      max_u64(MIN_PURGE_BYTES + spared_bytes, live_bytes / LIVE_PER_IDLE_BYTE))
    heap_purge(heap);
}

bool heap_take_slowly(struct heap *heap, unsigned class, struct heap_block *block) {
  struct chunk *chunk = heap->available[class];
  while (chunk && !chunk->first_free && chunk->used == chunk->capacity) {
    chunk->is_available = false;
    chunk = chunk->next_available;
    heap->available[class] = chunk;
  }
  if (!chunk)
    chunk = add_chunk(heap, class);
  if (!chunk)
    return false;

  uint32_t index = chunk->first_free ? chunk->first_free - 1 : chunk->used;
  *block = chunk_block(chunk, index);
  if (chunk->first_free) {
    chunk->first_free = block->header->next_free;
    if (chunk->dirty)
      chunk->dirty--;
    if (block->header->flags & HEADER_FRESH)
      heap->retaken_bytes += chunk->slot_bytes;
  } else {
    *block->header = (struct block_header){.flags = HEADER_FRESH};
    chunk->used++;
  }
  chunk->live++;
  if (block->header->flags & HEADER_FRESH)
    note_fresh(heap, chunk->slot_bytes);
  return true;
}

uint64_t untouched_bytes(struct heap_block block) {
  if (!(block.header->flags & HEADER_FRESH) || heap_block_bytes(block) < LARGE_BYTES)
    return 0;
  int saved_errno = errno;
  unsigned char resident[1024];
  uint64_t pages = 0;
  uintptr_t end = round_down(block.address + heap_block_bytes(block), PAGE_BYTES);
  for (uintptr_t at = round_up(block.address, PAGE_BYTES); at < end;
       at += sizeof resident * PAGE_BYTES) {
    size_t count = min_u64((end - at) / PAGE_BYTES, sizeof resident);
    if (mincore((void *)at, count * PAGE_BYTES, resident) != 0)
      break;
    for (size_t i = 0; i < count; i++)
      pages += !(resident[i] & 1);
  }
  if (!pages) // No need to ask again.
    __atomic_fetch_and(&block.header->flags, ~HEADER_FRESH, __ATOMIC_RELAXED);
  errno = saved_errno;
  return pages * PAGE_BYTES;
}
