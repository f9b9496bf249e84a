// Allocates from ZONE_INTERNAL. A signal handler may allocate at any time, so nothing here waits
// for the lock: without it, an allocation gets pages of its own and a free is dropped.
#include "base/internal_alloc.h"
#include "base/address_space.h"
#include "base/fork.h"
#include "base/lock.h"

#include <string.h>
#include <sys/mman.h>

enum {
  LINE_CLASSES = 16,
  SIZE_CLASSES = LINE_CLASSES + 64,
  SLAB_BYTES = 256 << 10,
  HUGE_PAGE_BYTES = 2 << 20,
  HUGE_SLABS_AFTER_BYTES = 4 << 20,
  OWN_MAPPING_BYTES = 32 << 10,
  LOCK_TRIES = 1000,
  RESERVE_BYTES = 8 << 20,
};

static _Atomic uintptr_t next_address = ZONE_INTERNAL;
static struct {
  struct lock lock;
  char *slab;
  size_t slab_left, slab_total;
  void *unused[SIZE_CLASSES];
} pool;
CLEAR_IN_CHILD(pool);

static struct {
  char *start;
  atomic_size_t used_bytes;
  atomic_bool is_open;
} reserve;

static void *map_pages(size_t bytes) {
  enum map_result result;
  uintptr_t address;
  do {
    size_t alignment = bytes % HUGE_PAGE_BYTES ? PAGE_BYTES : HUGE_PAGE_BYTES;
    address = round_up(atomic_fetch_add(&next_address, bytes + alignment - PAGE_BYTES), alignment);
    if (address + bytes > ZONE_CLASSES)
      return NULL;
    result = zone_map(address, bytes, MAP_NORESERVE);
  } while (result == MAP_TAKEN);
  if (result != MAP_DONE)
    return NULL;
  // Tables and counters are sparse: a huge page would cost 2 MiB for one word.
  pages_advise(address, bytes, MADV_NOHUGEPAGE);
  return (void *)address;
}

static bool reserve_has_room(size_t used_bytes, size_t bytes) {
  return reserve.is_open && bytes <= RESERVE_BYTES - used_bytes;
}

static void *take_from_reserve(size_t bytes) {
  size_t used_bytes = reserve.used_bytes;
  while (reserve_has_room(used_bytes, bytes))
    if (atomic_compare_exchange_weak(&reserve.used_bytes, &used_bytes, used_bytes + bytes))
      return reserve.start + used_bytes;
  return NULL;
}

void *internal_map(size_t bytes) {
  bytes = round_up(bytes, PAGE_BYTES);
  void *pages = map_pages(bytes);
  return pages ? pages : take_from_reserve(bytes);
}

void internal_reserve_make(void) {
  reserve.start = map_pages(RESERVE_BYTES);
}

void internal_reserve_open(void) {
  reserve.is_open = reserve.start != NULL;
}

bool internal_has_room(size_t bytes) {
  if (reserve_has_room(reserve.used_bytes, bytes))
    return true;
  void *pages = map_pages(round_up(bytes, PAGE_BYTES));
  if (pages)
    zone_unmap((uintptr_t)pages, bytes);
  return pages != NULL;
}

// Rounds `*bytes` up to whole cache lines, or past 1 KiB to a power of two.
static unsigned class_for(size_t *bytes) {
  if (*bytes <= LINE_CLASSES * CACHE_LINE_BYTES) {
    *bytes = round_up(max_u64(*bytes, 1), CACHE_LINE_BYTES);
    return *bytes / CACHE_LINE_BYTES - 1;
  }
  unsigned bits = 64 - __builtin_clzll(*bytes - 1);
  *bytes = (size_t)1 << bits;
  return LINE_CLASSES + bits;
}

static bool try_pool(void) {
  for (int i = 0; i < LOCK_TRIES; i++) {
    if (lock_try(&pool.lock))
      return true;
    arch_pause();
  }
  return false;
}

void internal_note_dense(void *memory, size_t bytes) {
  if (memory && bytes >= HUGE_PAGE_BYTES)
    pages_advise((uintptr_t)memory, bytes, MADV_HUGEPAGE);
}

static void *carve(size_t bytes) {
  if (pool.slab_left < bytes) {
    size_t slab_bytes = HUGE_PAGE_BYTES;
    pool.slab = pool.slab_total >= HUGE_SLABS_AFTER_BYTES ? map_pages(slab_bytes) : NULL;
    internal_note_dense(pool.slab, slab_bytes);
    if (!pool.slab) {
      slab_bytes = SLAB_BYTES;
      pool.slab = internal_map(slab_bytes);
    }
    pool.slab_left = pool.slab ? slab_bytes : 0;
    pool.slab_total += pool.slab_left;
    if (!pool.slab)
      return NULL;
  }
  pool.slab_left -= bytes;
  return pool.slab + pool.slab_left;
}

void *internal_alloc(size_t bytes) {
  if (bytes > ZONE_CLASSES - ZONE_INTERNAL)
    return NULL;
  unsigned class = class_for(&bytes);
  void **memory = NULL;
  if (try_pool()) {
    memory = pool.unused[class];
    if (memory) {
      pool.unused[class] = *memory;
      *memory = NULL;
    } else if (bytes < OWN_MAPPING_BYTES) {
      memory = carve(bytes);
    }
    lock_drop(&pool.lock);
  }
  return memory ? (void *)memory : internal_map(bytes);
}

void internal_free(void *memory, size_t bytes) {
  if (!memory)
    return;
  unsigned class = class_for(&bytes);
  if (bytes >= HUGE_PAGE_BYTES)
    pages_advise((uintptr_t)memory, bytes, MADV_NOHUGEPAGE);
  if (bytes < OWN_MAPPING_BYTES || !pages_discard((uintptr_t)memory, bytes))
    memset(memory, 0, bytes);
  if (!try_pool())
    return;
  *(void **)memory = pool.unused[class];
  pool.unused[class] = memory;
  lock_drop(&pool.lock);
}

char *internal_strdup(const char *text) {
  // A plain loop, since libc's functions would count as accesses to the caller's string.
  size_t length = 0;
  while (((const volatile char *)text)[length])
    length++;
  char *copy = internal_alloc(length + 1);
  for (size_t i = 0; copy && i < length; i++)
    copy[i] = ((const volatile char *)text)[i];
  return copy;
}
