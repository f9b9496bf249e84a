// The runtime's own memory. A signal handler may allocate at any time, so nothing here waits.
#include "base/address_space.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
  LINE_BYTES = 64,
  LINE_CLASSES = 16,
  CLASSES = LINE_CLASSES + 64,
  SLAB_BYTES = 256 << 10,
  OWN_MAPPING_BYTES = 32 << 10,
  LOCK_TRIES = 1000,
};

static _Atomic uintptr_t next_address = ZONE_INTERNAL;
static struct {
  struct lock lock;
  char *slab;
  size_t slab_left;
  void *unused[CLASSES];
} pool;

enum map_result zone_map(uintptr_t address, size_t bytes, int extra_flags) {
  int saved_errno = errno;
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | extra_flags;
  long got = syscall(SYS_mmap, address, bytes, PROT_READ | PROT_WRITE, flags, -1, 0L);
  enum map_result result = got == -1 && errno != EEXIST ? MAP_NO_MEMORY : MAP_TAKEN;
  if ((uintptr_t)got == address)
    result = MAP_DONE;
  else if (got != -1) // Kernels before 4.17 take the address as a hint.
    syscall(SYS_munmap, got, bytes);
  errno = saved_errno;
  return result;
}

void zone_unmap(uintptr_t address, size_t bytes) {
  int saved_errno = errno;
  munmap((void *)address, bytes);
  errno = saved_errno;
}

static bool advise(uintptr_t address, size_t bytes, int advice) {
  int saved_errno = errno;
  bool done = madvise((void *)address, bytes, advice) == 0;
  errno = saved_errno;
  return done;
}

bool zone_discard(uintptr_t address, size_t bytes) {
  return advise(address, bytes, MADV_DONTNEED);
}

static void *map_pages(size_t bytes) {
  enum map_result result;
  uintptr_t address;
  do {
    address = atomic_fetch_add(&next_address, bytes);
    if (address + bytes > ZONE_CLASSES)
      return NULL;
    result = zone_map(address, bytes, MAP_NORESERVE);
  } while (result == MAP_TAKEN);
  if (result != MAP_DONE)
    return NULL;
  // Tables and counters are sparse: a huge page would cost 2 MiB for one word.
  advise(address, bytes, MADV_NOHUGEPAGE);
  return (void *)address;
}

// Rounds `*bytes` up to whole cache lines, or past 1 KiB to a power of two.
static unsigned class_for(size_t *bytes) {
  if (*bytes <= LINE_CLASSES * LINE_BYTES) {
    *bytes = round_up(max_u64(*bytes, 1), LINE_BYTES);
    return *bytes / LINE_BYTES - 1;
  }
  unsigned bits = 64 - __builtin_clzll(*bytes - 1);
  *bytes = (size_t)1 << bits;
  return LINE_CLASSES + bits;
}

static bool try_pool(void) {
  for (int i = 0; i < LOCK_TRIES; i++) {
    if (lock_try(&pool.lock))
      return true;
    __builtin_ia32_pause();
  }
  return false;
}

static void *carve(size_t bytes) {
  if (pool.slab_left < bytes) {
    pool.slab = map_pages(SLAB_BYTES);
    pool.slab_left = pool.slab ? SLAB_BYTES : 0;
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
    if ((memory = pool.unused[class])) {
      pool.unused[class] = *memory;
      *memory = NULL;
    } else if (bytes < OWN_MAPPING_BYTES) {
      memory = carve(bytes);
    }
    lock_drop(&pool.lock);
  }
  return memory ? (void *)memory : map_pages(round_up(bytes, PAGE_BYTES));
}

void internal_free(void *memory, size_t bytes) {
  if (!memory)
    return;
  unsigned class = class_for(&bytes);
  if (bytes < OWN_MAPPING_BYTES || !zone_discard((uintptr_t)memory, bytes))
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

// Another thread may have been halfway through the lists.
void internal_memory_after_fork(void) {
  memset(&pool, 0, sizeof pool);
}
