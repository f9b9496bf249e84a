// Takes blocks from the heaps, and enters each allocation and free in its context's stats.
#include "host/allocator.h"

#include "base/fork.h"
#include "base/real_function.h"
#include "base/reentrancy.h"
#include "blocks/sub_blocks.h"
#include "heap/access_counters.h"
#include "heap/heap.h"
#include "heap/huge.h"
#include "host/alloc_errors.h"
#include "host/escapes.h"
#include "host/hooks.h"
#include "host/origin.h"
#include "options/options.h"
#include "stats/program_clock.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { REDZONE_BYTES = 16 };

ALWAYS_INLINE void mark_live(struct heap_block block, uint64_t bytes, unsigned flags) {
  *block.header =
      (struct block_header){.bytes = bytes,
                            .leak_state = reentrancy.new_leak_state,
                            .flags = (block.header->flags & HEADER_FRESH) | HEADER_LIVE | flags};
}

// These three need the lock of the block's heap.
ALWAYS_INLINE void account_in(struct heap *heap, struct context_stats *stats,
                              struct heap_block block, uint64_t bytes, bool made_by_driver) {
  struct time_and_cpu now = time_and_cpu_now();
  block.header->born_ms = now.ms;
  block.header->cpu = now.cpu;
  block.header->stats_index = stats_index_of(stats);
  stats_add_alloc(&heap->shard, stats, PROF_HOST, bytes, bytes);
  if (LIKELY(!made_by_driver))
    program_clock_note_allocation(&heap->shard);
}

static void account_alloc(struct heap_block block, uint64_t bytes, const struct origin *origin) {
  struct context_stats *stats = stats_of_origin(block.chunk->heap, origin);
  if (stats)
    account_in(block.chunk->heap, stats, block, bytes, origin->made_by_driver);
}

// With `is_small`, the caller knows that the slot is in a class below LARGE_BYTES.
ALWAYS_INLINE void account_free(struct heap_block block, bool is_small) {
  struct block_header header = *block.header;
  struct context_stats *stats = header_stats(&header);
  uint64_t bytes = is_small ? header.bytes : heap_block_bytes(block);
  uint64_t accesses =
      is_small ? class_block_accesses(block, true) : heap_block_accesses(block, true);
  if (LIKELY(stats)) {
    struct ended_block ended = {bytes, accesses, {header.born_ms, header.cpu}, time_and_cpu_now()};
    if (UNLIKELY(!brief_add(&stats->brief, &stats->last_freed, ended)))
      stats_add_freed(stats, &(struct ended_block){bytes, accesses, ended.born, ended.died});
    stats_subtract_live(&block.chunk->heap->shard, stats, PROF_HOST, bytes, bytes);
    uint64_t untouched = is_small ? 0 : untouched_bytes(block);
    if (untouched && stats_extras(stats))
      stats->extras->untouched_bytes += untouched;
  }
  block.header->flags = 0;
}

// CLASSES or more means a huge block.
ALWAYS_INLINE unsigned class_for(uint64_t bytes, uint64_t alignment) {
  if (UNLIKELY(bytes > UINT64_C(1) << CLASS_LIMIT_BITS))
    return CLASSES;
  uint64_t room = bytes + (counting_modes & ABI_DETAIL ? REDZONE_BYTES : 0);
  return LIKELY(alignment <= MIN_ALIGNMENT) ? class_of(room) : aligned_class_of(room, alignment);
}

ALWAYS_INLINE bool take(struct heap *heap, uint64_t bytes, uint64_t alignment,
                        struct heap_block *block) {
  if (UNLIKELY(options.max_allocation_size_mb && bytes > options.max_allocation_size_mb << 20))
    return false;
  unsigned class = class_for(bytes, alignment);
  if (LIKELY(class < CLASSES))
    return heap_take(heap, class, block);
  heap_purge(heap);
  struct heap_block huge;
  if (!huge_map(bytes, alignment, &huge))
    return false;
  huge.chunk->heap = heap;
  *block = huge;
  return true;
}

// Gives a block, and whether it is known to be zero. With no `origin` it is not yet in the stats.
ALWAYS_INLINE bool take_live(uint64_t bytes, uint64_t alignment, const struct origin *origin,
                             struct heap_block *block, bool *is_zero) {
  struct heap *heap = LIKELY(own_heap) ? own_heap : heap_choose();
  if (UNLIKELY(!heap))
    return false;
  guarded_biased_take(&heap->shard.lock);
  bool done = take(heap, bytes, alignment, block);
  if (LIKELY(done)) {
    *is_zero = block->header->flags & HEADER_FRESH;
    mark_live(*block, bytes, 0);
    if (origin)
      account_alloc(*block, bytes, origin);
  }
  guarded_biased_drop(&heap->shard.lock);
  return done;
}

// The half of an allocation or a free that a signal handler could not do.
struct late_step {
  struct deferred step;
  struct heap_block block;
  struct origin origin;
  struct stack stack;
};

static void account_late(struct deferred *step) {
  struct late_step *late = (struct late_step *)step;
  struct heap_block block = late->block;
  // In a child, a block from one of the parent's heaps is in no profile.
  if (!fork_is_pending() && block.chunk->generation == chunk_generation) {
    biased_take(&block.chunk->heap->shard.lock);
    if (block.header->flags & HEADER_PENDING) {
      block.header->flags &= ~HEADER_PENDING;
      account_alloc(block, heap_block_bytes(block), &late->origin);
    }
    biased_drop(&block.chunk->heap->shard.lock);
  }
  internal_free(late, sizeof *late);
}

static void defer(void (*run)(struct deferred *), const struct call_site *site,
                  struct heap_block block) {
  struct late_step *late = internal_alloc(sizeof *late);
  if (!late)
    return;
  late->step.run = run;
  late->block = block;
  late->origin = origin_take(site, &late->stack);
  guard_defer(&late->step);
}

// The thread was interrupted inside the runtime, so it may hold any lock.
NOINLINE static uintptr_t take_live_nested(const struct call_site *site, uint64_t bytes,
                                           uint64_t alignment) {
  struct heap *heap = heap_lock_any();
  struct heap_block block;
  if (!heap)
    return 0;
  bool done = take(heap, bytes, alignment, &block);
  if (done)
    mark_live(block, bytes, HEADER_PENDING);
  biased_drop(&heap->shard.lock);
  if (done)
    defer(account_late, site, block);
  return done ? block.address : 0;
}

static struct origin origin_of(const struct call_site *site, struct stack *room) {
  return origin_is_site() ? (struct origin){.site = site} : origin_take(site, room);
}

void *allocate_slowly(const struct call_site *site, uint64_t bytes, uint64_t alignment,
                      bool zeroed) {
  struct heap_block block;
  bool is_zero = false, done;
  if (UNLIKELY(guard_is_held())) {
    block.address = take_live_nested(site, bytes, alignment);
    done = block.address != 0;
  } else {
    struct stack stack;
    struct origin origin = origin_of(site, &stack);
    done = take_live(bytes, alignment, &origin, &block, &is_zero);
  }
  if (UNLIKELY(!done))
    return allocation_failed(site, ENOMEM, NULL, bytes);
  // A neighbour's overrun may have written to a fresh slot, so a small one is cleared anyway.
  if (zeroed && (!is_zero || bytes < LARGE_BYTES))
    REAL(memset)((void *)block.address, 0, bytes);
  hooks_note_alloc((void *)block.address, bytes);
  return (void *)block.address;
}

NOINLINE static void *allocate_small_slowly(struct call_site site, uint64_t bytes) {
  return allocate_slowly(&site, bytes, 0, false);
}

void *allocate_small(struct call_site site, uint64_t bytes) {
  if (UNLIKELY(guard_is_held() || !fork_marker[0] || reentrancy.own_work || in_driver() ||
               !own_heap || hooks_are_set()))
    return allocate_small_slowly(site, bytes);
  struct heap *heap = own_heap;
  guarded_biased_take(&heap->shard.lock);
  struct context_stats *stats = stats_of_site(heap, site);
  struct heap_block block;
  if (UNLIKELY(!stats || !heap_take(heap, class_for(bytes, 0), &block))) {
    guarded_biased_drop(&heap->shard.lock);
    return allocate_small_slowly(site, bytes);
  }
  mark_live(block, bytes, 0);
  account_in(heap, stats, block, bytes, false);
  guarded_biased_drop(&heap->shard.lock);
  return (void *)block.address;
}

// Its heap may have been halfway through a change at the fork, so the slot is never used again.
NOINLINE static void release_inherited(struct heap_block block) {
  block.header->flags = 0;
  if (block.chunk->kind == CHUNK_HUGE)
    huge_unmap(block);
  else if (block.chunk->slot_bytes >= LARGE_BYTES)
    pages_discard(block.address, block.chunk->slot_bytes);
}

static void release(const struct call_site *site, struct heap_block block) {
  struct chunk *chunk = block.chunk;
  if (UNLIKELY(chunk->generation != chunk_generation)) {
    release_inherited(block);
    return;
  }
  if (UNLIKELY(block.header->flags & HEADER_HAS_SUB_BLOCKS))
    sub_blocks_close_in_heap_block(block.address);
  struct biased_lock *lock = &chunk->heap->shard.lock;
  guarded_biased_take(lock);
  if (UNLIKELY(!(block.header->flags & HEADER_LIVE))) {
    guarded_biased_drop(lock);
    die_of_bad_free(site, block.address);
  }
  account_free(block, false);
  if (UNLIKELY(!chunk->reciprocal))
    huge_unmap(block);
  else if (UNLIKELY(counting_modes & ABI_DETAIL))
    heap_quarantine(block);
  else
    heap_give(block);
  guarded_biased_drop(lock);
}

static void release_late(struct deferred *step) {
  release(NULL, ((struct late_step *)step)->block);
  internal_free(step, sizeof(struct late_step));
}

NOINLINE static void deallocate_slowly(const struct call_site *site, void *pointer) {
  struct heap_block block;
  if (UNLIKELY(!in_heap_zones((uintptr_t)pointer))) {
    if (pointer)
      REAL(free)(pointer);
    return;
  }
  fork_check();
  if (UNLIKELY(!hooks_allow_free(pointer)))
    return;
  if (UNLIKELY(!find_block(pointer, &block)))
    die_of_bad_free(site, (uintptr_t)pointer);
  if (UNLIKELY(guard_is_held()))
    defer(release_late, site, block);
  else
    release(site, block);
}

// The common case is handled here, with no call, so that everything stays in registers.
void deallocate(const struct call_site *site, void *pointer) {
  struct heap_block block;
  if (LIKELY(!hooks_are_set() && !guard_is_held() && find_block(pointer, &block) &&
             block.chunk->slot_bytes < LARGE_BYTES && block.chunk->reciprocal &&
             block.chunk->generation == chunk_generation && !(counting_modes & ABI_DETAIL))) {
    struct biased_lock *lock = &block.chunk->heap->shard.lock;
    guarded_biased_take(lock);
    bool is_plain = (block.header->flags & ~HEADER_FRESH) == HEADER_LIVE;
    if (LIKELY(is_plain)) {
      account_free(block, true);
      heap_give(block);
    }
    guarded_biased_drop(lock);
    if (LIKELY(is_plain))
      return;
  }
  deallocate_slowly(site, pointer);
}

static void resize_in_place(struct heap_block block, uint64_t bytes, const struct origin *origin) {
  struct biased_lock *lock = &block.chunk->heap->shard.lock;
  guarded_biased_take(lock);
  account_free(block, false);
  mark_live(block, bytes, 0);
  account_alloc(block, bytes, origin);
  guarded_biased_drop(lock);
}

// The old block leaves the figures before the new one enters them, so a peak never holds both.
void *reallocate(const struct call_site *site, void *pointer, uint64_t bytes) {
  if (!bytes && options.allocator_frees_and_returns_null_on_realloc_zero) {
    deallocate(site, pointer);
    return NULL;
  }
  struct heap_block old, block;
  if (UNLIKELY(!find_block(pointer, &old)))
    die_of_bad_free(site, (uintptr_t)pointer);
  uint64_t kept_bytes = min_u64(bytes, heap_block_bytes(old));
  note_escape(old);
  if (UNLIKELY(guard_is_held() || hooks_are_set())) {
    void *moved = allocate(site, bytes, 0, false);
    if (moved) {
      REAL(memcpy)(moved, pointer, kept_bytes);
      deallocate(site, pointer);
    }
    return moved;
  }

  struct stack stack;
  struct origin origin = origin_of(site, &stack);
  if (old.chunk->kind == CHUNK_CLASS && old.chunk->class == class_for(bytes, 0) &&
      old.chunk->generation == chunk_generation && !(old.header->flags & HEADER_HAS_SUB_BLOCKS) &&
      !options.max_allocation_size_mb) {
    resize_in_place(old, bytes, &origin);
    return pointer;
  }
  bool is_zero;
  if (!take_live(bytes, 0, NULL, &block, &is_zero))
    return allocation_failed(site, ENOMEM, NULL, bytes);
  if (old.chunk->kind != CHUNK_HUGE || block.chunk->kind != CHUNK_HUGE || !huge_move(old, block))
    REAL(memcpy)((void *)block.address, pointer, kept_bytes);
  release(site, old);
  struct biased_lock *lock = &block.chunk->heap->shard.lock;
  guarded_biased_take(lock);
  account_alloc(block, bytes, &origin);
  guarded_biased_drop(lock);
  return (void *)block.address;
}

uint64_t allocated_bytes(const void *pointer) {
  struct heap_block block;
  return find_block(pointer, &block) ? heap_block_bytes(block) : 0;
}
