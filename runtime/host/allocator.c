// Joins the heaps, the counters and the tallies.
#include "host/allocator.h"

#include "base/real_function.h"
#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "heap/access_counters.h"
#include "heap/heap.h"
#include "heap/huge.h"
#include "host/alloc_errors.h"
#include "host/hooks.h"
#include "host/ranges.h"
#include "options/options.h"
#include "stacks/driver_memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { REDZONE_BYTES = 16, DRIVER_KEY = 2 };

// Who is allocating.
struct origin {
  bool is_recorded, is_drivers;
  struct stack stack;
};

ALWAYS_INLINE void find_origin(const struct site *site, struct origin *origin) {
  origin->is_recorded = !this_thread.own_work;
  origin->is_drivers = in_driver();
  if (UNLIKELY(!options_loaded) && origin->is_recorded) {
    own_work_begin();
    options_load();
    own_work_end(false);
  }
  if (UNLIKELY(!origin->is_recorded))
    return;
  if (LIKELY(!origin->is_drivers)) {
    unwind(site, &origin->stack);
    return;
  }
  owners_note_driver_code(site->frame[1]);
  driver_stack(&origin->stack);
}

ALWAYS_INLINE void mark_live(struct place place, uint64_t bytes, unsigned flags) {
  *place.slot =
      (struct slot){.bytes = bytes, .flags = (place.slot->flags & SLOT_FRESH) | SLOT_LIVE | flags};
  if (UNLIKELY(!place.chunk->reciprocal))
    place.chunk->huge_bytes = bytes;
}

// These two need the lock of the place's heap.
ALWAYS_INLINE void account_alloc(struct place place, uint64_t bytes, const struct origin *origin) {
  if (UNLIKELY(!origin->is_recorded))
    return;
  struct ledger *ledger = &place.chunk->heap->ledger;
  uint64_t key = origin->stack.hash ^ (origin->is_drivers ? DRIVER_KEY : 0);
  struct tally *tally = tally_find(ledger, key);
  if (UNLIKELY(!tally) &&
      !(tally = tally_create(ledger, &origin->stack, key, PROF_HOST, NULL, origin->is_drivers)))
    return;
  struct moment now = moment_now();
  place.slot->born_ms = now.ms;
  place.slot->cpu = now.cpu;
  place.slot->tally_line = tally_line(tally);
  tally_alloc(ledger, tally, PROF_HOST, bytes, bytes);
}

// With `is_small`, the caller knows that the slot is in a class below LARGE_BYTES.
ALWAYS_INLINE void account_free(struct place place, bool is_small) {
  struct slot slot = *place.slot;
  struct tally *tally = slot_tally(&slot);
  uint64_t bytes = is_small ? slot.bytes : place_bytes(place);
  uint64_t accesses = is_small ? slot_accesses(place, true) : place_accesses(place, true);
  if (LIKELY(tally)) {
    mib_add(&tally->freed, bytes, accesses, (struct moment){slot.born_ms, slot.cpu}, moment_now());
    tally_free(&place.chunk->heap->ledger, tally, PROF_HOST, bytes, bytes);
    if (!is_small)
      tally->untouched_bytes += untouched_bytes(place);
  }
  place.slot->flags = 0;
}

// CLASSES or more means a huge block.
ALWAYS_INLINE unsigned class_for(uint64_t bytes, uint64_t alignment) {
  if (UNLIKELY(bytes > UINT64_C(1) << CLASS_LIMIT_BITS))
    return CLASSES;
  uint64_t room = bytes + (counting_modes & ABI_DETAIL ? REDZONE_BYTES : 0);
  return LIKELY(alignment <= MIN_ALIGNMENT) ? class_of(room) : aligned_class_of(room, alignment);
}

ALWAYS_INLINE bool take(struct heap *heap, uint64_t bytes, uint64_t alignment,
                        struct place *place) {
  if (UNLIKELY(options.max_allocation_size_mb && bytes > options.max_allocation_size_mb << 20))
    return false;
  unsigned class = class_for(bytes, alignment);
  if (LIKELY(class < CLASSES))
    return heap_take(heap, class, place);
  heap_purge(heap);
  struct place huge;
  if (!huge_map(bytes, alignment, &huge))
    return false;
  huge.chunk->heap = heap;
  *place = huge;
  return true;
}

// Returns the block, and whether it is known to be zero. With no `origin` it is in no tally yet.
ALWAYS_INLINE bool take_live(uint64_t bytes, uint64_t alignment, const struct origin *origin,
                             struct place *place, bool *is_zero) {
  struct heap *heap = LIKELY(own_heap) ? own_heap : heap_choose();
  if (UNLIKELY(!heap))
    return false;
  guarded_lock(&heap->ledger.lock);
  bool done = take(heap, bytes, alignment, place);
  if (LIKELY(done)) {
    *is_zero = place->slot->flags & SLOT_FRESH;
    mark_live(*place, bytes, 0);
    if (origin)
      account_alloc(*place, bytes, origin);
  }
  guarded_unlock(&heap->ledger.lock);
  return done;
}

// The half of an allocation or a free that a signal handler could not do.
struct late_step {
  struct deferred step;
  struct place place;
  struct origin origin;
};

static void account_late(struct deferred *step) {
  struct late_step *late = (struct late_step *)step;
  struct lock *lock = &late->place.chunk->heap->ledger.lock;
  lock_take(lock);
  if (late->place.slot->flags & SLOT_PENDING) {
    late->place.slot->flags &= ~SLOT_PENDING;
    account_alloc(late->place, place_bytes(late->place), &late->origin);
  }
  lock_drop(lock);
  internal_free(late, sizeof *late);
}

static void defer(void (*run)(struct deferred *), const struct site *site, struct place place) {
  struct late_step *late = internal_alloc(sizeof *late);
  if (!late)
    return;
  late->step.run = run;
  late->place = place;
  find_origin(site, &late->origin);
  guard_defer(&late->step);
}

// The thread was interrupted inside the runtime, so it may hold any lock.
NOINLINE static uintptr_t take_live_nested(const struct site *site, uint64_t bytes,
                                           uint64_t alignment) {
  struct heap *heap = heap_lock_any();
  struct place place;
  if (!heap)
    return 0;
  bool done = take(heap, bytes, alignment, &place);
  if (done)
    mark_live(place, bytes, SLOT_PENDING);
  lock_drop(&heap->ledger.lock);
  if (done)
    defer(account_late, site, place);
  return done ? place.address : 0;
}

void *allocate(const struct site *site, uint64_t bytes, uint64_t alignment, bool zeroed) {
  struct place place;
  bool is_zero = false, done;
  if (UNLIKELY(guard_is_held())) {
    done = (place.address = take_live_nested(site, bytes, alignment));
  } else {
    struct origin origin;
    find_origin(site, &origin);
    done = take_live(bytes, alignment, &origin, &place, &is_zero);
  }
  if (UNLIKELY(!done))
    return refuse(site, ENOMEM, NULL, bytes);
  // A small slot may have been hit by an overrun; clearing it costs nothing.
  if (zeroed && (!is_zero || bytes < LARGE_BYTES))
    NEXT(memset)((void *)place.address, 0, bytes);
  hooks_note_alloc((void *)place.address, bytes);
  return (void *)place.address;
}

// Its heap may have been halfway through a change at the fork, so the slot is never used again.
NOINLINE static void release_inherited(struct place place) {
  place.slot->flags = 0;
  if (place.chunk->kind == CHUNK_HUGE)
    huge_unmap(place);
  else if (place.chunk->slot_bytes >= LARGE_BYTES)
    zone_discard(place.address, place.chunk->slot_bytes);
}

static void release(const struct site *site, struct place place) {
  struct chunk *chunk = place.chunk;
  if (UNLIKELY(chunk->generation != chunk_generation)) {
    release_inherited(place);
    return;
  }
  if (UNLIKELY(place.slot->flags & SLOT_WATCHED))
    blocks_close_in_heap_block(place.address);
  struct lock *lock = &chunk->heap->ledger.lock;
  guarded_lock(lock);
  if (UNLIKELY(!(place.slot->flags & SLOT_LIVE))) {
    guarded_unlock(lock);
    die_of_bad_free(site, place.address);
  }
  account_free(place, false);
  if (UNLIKELY(!chunk->reciprocal))
    huge_unmap(place);
  else if (UNLIKELY(counting_modes & ABI_DETAIL))
    heap_quarantine(place);
  else
    heap_give(place);
  guarded_unlock(lock);
}

static void release_late(struct deferred *step) {
  release(NULL, ((struct late_step *)step)->place);
  internal_free(step, sizeof(struct late_step));
}

NOINLINE static void deallocate_slowly(const struct site *site, void *pointer) {
  struct place place;
  if (UNLIKELY(!in_heap_zones((uintptr_t)pointer))) {
    if (pointer)
      NEXT(free)(pointer);
    return;
  }
  if (UNLIKELY(!hooks_allow_free(pointer)))
    return;
  if (UNLIKELY(!find_block(pointer, &place)))
    die_of_bad_free(site, (uintptr_t)pointer);
  if (UNLIKELY(guard_is_held()))
    defer(release_late, site, place);
  else
    release(site, place);
}

// The common case is apart, so that it keeps everything in registers.
void deallocate(const struct site *site, void *pointer) {
  struct place place;
  if (LIKELY(!hooks_are_set() && !guard_is_held() && find_block(pointer, &place) &&
             place.chunk->slot_bytes < LARGE_BYTES && place.chunk->reciprocal &&
             place.chunk->generation == chunk_generation && !(counting_modes & ABI_DETAIL))) {
    struct lock *lock = &place.chunk->heap->ledger.lock;
    guarded_lock(lock);
    bool is_plain = (place.slot->flags & ~SLOT_FRESH) == SLOT_LIVE;
    if (LIKELY(is_plain)) {
      account_free(place, true);
      heap_give(place);
    }
    guarded_unlock(lock);
    if (LIKELY(is_plain))
      return;
  }
  deallocate_slowly(site, pointer);
}

static void resize_in_place(struct place place, uint64_t bytes, const struct origin *origin) {
  struct lock *lock = &place.chunk->heap->ledger.lock;
  guarded_lock(lock);
  account_free(place, false);
  mark_live(place, bytes, 0);
  account_alloc(place, bytes, origin);
  guarded_unlock(lock);
}

// The old block leaves the figures before the new one enters them, so a peak never holds both.
void *reallocate(const struct site *site, void *pointer, uint64_t bytes) {
  struct place old, place;
  if (UNLIKELY(!find_block(pointer, &old)))
    die_of_bad_free(site, (uintptr_t)pointer);
  uint64_t kept_bytes = min_u64(bytes, place_bytes(old));
  if (UNLIKELY(guard_is_held() || hooks_are_set())) {
    void *moved = allocate(site, bytes, 0, false);
    if (moved) {
      NEXT(memcpy)(moved, pointer, kept_bytes);
      deallocate(site, pointer);
    }
    return moved;
  }

  struct origin origin;
  find_origin(site, &origin);
  if (old.chunk->kind == CHUNK_CLASS && old.chunk->class == class_for(bytes, 0) &&
      old.chunk->generation == chunk_generation && !(old.slot->flags & SLOT_WATCHED) &&
      !options.max_allocation_size_mb) {
    resize_in_place(old, bytes, &origin);
    return pointer;
  }
  bool is_zero;
  if (!take_live(bytes, 0, NULL, &place, &is_zero))
    return refuse(site, ENOMEM, NULL, bytes);
  if (old.chunk->kind != CHUNK_HUGE || place.chunk->kind != CHUNK_HUGE || !huge_move(old, place))
    NEXT(memcpy)((void *)place.address, pointer, kept_bytes);
  release(site, old);
  struct lock *lock = &place.chunk->heap->ledger.lock;
  guarded_lock(lock);
  account_alloc(place, bytes, &origin);
  guarded_unlock(lock);
  return (void *)place.address;
}
