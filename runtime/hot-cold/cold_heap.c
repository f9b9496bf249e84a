// Keeps cold blocks in slabs of one size each, within one range of addresses. What it knows of a
// slab lies apart from it, so that any page without a block can go back to the system.
#include "cold_heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
  PAGE_BYTES = 4096,
  STEP_BYTES = 16,
  LARGEST_BYTES = 32 << 10, // A larger block has most of its pages to itself anyway.
  SLAB_BYTES = 256 << 10,
  SLABS = COLD_HEAP_BYTES / SLAB_BYTES,
  // Empty pages wait, so that a block that comes and goes costs no system call.
  MOST_WAITING_PAGES = 64,
};

struct slab {
  struct slab *next, **link; // In the list of its size while it has room, or in that of the unused.
  uint32_t block_bytes, blocks;
  uint32_t first_open_word;
  uint16_t blocks_on_page[SLAB_BYTES / PAGE_BYTES];
  uint64_t taken[SLAB_BYTES / STEP_BYTES / 64];
};

_Atomic uintptr_t cold_heap_base = -COLD_HEAP_BYTES; // Where no block is, until it is mapped.
static struct slab *_Atomic slabs;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t slabs_made;
static struct slab *with_room[LARGEST_BYTES / STEP_BYTES + 1], *unused;
static uint32_t waiting_pages[MOST_WAITING_PAGES];
static size_t waiting_count;

// Other fork handlers may allocate while ours holds the lock.
static PER_THREAD unsigned lock_depth;

static void take_lock(void) {
  if (lock_depth++ == 0)
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
  if (--lock_depth == 0)
    pthread_mutex_unlock(&lock);
}

static void *reserve(size_t bytes, int access) {
  return mmap(NULL, bytes, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

// Under a limit on addresses, the range would be taken from what the program may need.
static bool has_address_limit(void) {
  struct rlimit addresses, data;
  return getrlimit(RLIMIT_AS, &addresses) != 0 || addresses.rlim_cur != RLIM_INFINITY ||
         getrlimit(RLIMIT_DATA, &data) != 0 || data.rlim_cur != RLIM_INFINITY;
}

void cold_heap_start(void) {
  if (has_address_limit())
    return;
  int saved_errno = errno;
  void *records = reserve(SLABS * sizeof(struct slab), PROT_READ | PROT_WRITE);
  void *pages = reserve(COLD_HEAP_BYTES + SLAB_BYTES, PROT_NONE);
  if (records != MAP_FAILED && pages != MAP_FAILED) {
    pthread_atfork(take_lock, drop_lock, drop_lock);
    cold_heap_base = ((uintptr_t)pages + SLAB_BYTES - 1) & -(uintptr_t)SLAB_BYTES;
    slabs = records;
  }
  errno = saved_errno;
}

static void push(struct slab **list, struct slab *slab) {
  slab->next = *list;
  slab->link = list;
  if (slab->next)
    slab->next->link = &slab->next;
  *list = slab;
}

static void unlink_slab(struct slab *slab) {
  *slab->link = slab->next;
  if (slab->next)
    slab->next->link = slab->link;
}

static char *start_of(const struct slab *slab) {
  return (char *)cold_heap_base + (slab - slabs) * SLAB_BYTES;
}

static bool is_full(const struct slab *slab) {
  return (slab->blocks + 1) * slab->block_bytes > SLAB_BYTES;
}

static struct slab *slab_with_room(size_t block_bytes) {
  struct slab **list = &with_room[block_bytes / STEP_BYTES];
  if (*list)
    return *list;
  struct slab *slab = unused;
  if (slab) {
    unlink_slab(slab);
  } else {
    slab = &slabs[slabs_made];
    if (slabs_made == SLABS || mprotect(start_of(slab), SLAB_BYTES, PROT_READ | PROT_WRITE) != 0)
      return NULL;
    slabs_made++;
  }
  slab->block_bytes = block_bytes;
  push(list, slab);
  return slab;
}

// The lowest free slot, so that blocks stay on few pages.
static void *take_block(struct slab *slab) {
  while (slab->taken[slab->first_open_word] == UINT64_MAX)
    slab->first_open_word++;
  unsigned bit = __builtin_ctzll(~slab->taken[slab->first_open_word]);
  slab->taken[slab->first_open_word] |= UINT64_C(1) << bit;
  size_t offset = (slab->first_open_word * 64 + bit) * slab->block_bytes;
  for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + slab->block_bytes; page++)
    slab->blocks_on_page[page]++;
  slab->blocks++;
  if (is_full(slab))
    unlink_slab(slab);
  return start_of(slab) + offset;
}

// Steps of 16 bytes up to 512, and then 16 sizes from one power of two to the next. A multiple of
// the alignment stays one, and a slab is aligned to its size.
static size_t size_class(size_t bytes, size_t alignment) {
  size_t step = bytes <= 512 ? STEP_BYTES : (size_t)1 << (63 - __builtin_clzll(bytes - 1) - 4);
  step = alignment > step ? alignment : step;
  return (bytes + step - 1) & -step;
}

void *cold_alloc(size_t bytes, size_t alignment) {
  if (!slabs || !bytes || bytes > LARGEST_BYTES || alignment > LARGEST_BYTES ||
      __builtin_popcountll(alignment) != 1)
    return NULL;
  take_lock();
  struct slab *slab = slab_with_room(size_class(bytes, alignment));
  void *block = slab ? take_block(slab) : NULL;
  drop_lock();
  return block;
}

static bool is_empty_page(uint32_t page) {
  const uint32_t pages_in_slab = SLAB_BYTES / PAGE_BYTES;
  return !slabs[page / pages_in_slab].blocks_on_page[page % pages_in_slab];
}

// Pages that follow one another go back in one call.
static void return_waiting_pages(void) {
  int saved_errno = errno;
  for (size_t first = 0; first < waiting_count;) {
    size_t count = 0;
    while (first + count < waiting_count &&
           waiting_pages[first + count] == waiting_pages[first] + count &&
           is_empty_page(waiting_pages[first + count]))
      count++;
    if (count)
      madvise((char *)cold_heap_base + (size_t)waiting_pages[first] * PAGE_BYTES,
              count * PAGE_BYTES, MADV_DONTNEED);
    first += count ? count : 1;
  }
  waiting_count = 0;
  errno = saved_errno;
}

static void note_empty_page(uint32_t page) {
  for (size_t i = 0; i < waiting_count; i++)
    if (waiting_pages[i] == page)
      return;
  if (waiting_count == MOST_WAITING_PAGES)
    return_waiting_pages();
  waiting_pages[waiting_count++] = page;
}

static struct slab *slab_of(const void *block) {
  return &slabs[((uintptr_t)block - cold_heap_base) / SLAB_BYTES];
}

static void release_slot(struct slab *slab, size_t slot) {
  static const char complaint[] = "gpu-memprof: a cold block was freed twice\n";
  uint64_t bit = UINT64_C(1) << slot % 64;
  if (!(slab->taken[slot / 64] & bit)) {
    (void)!write(STDERR_FILENO, complaint, sizeof complaint - 1);
    abort();
  }
  slab->taken[slot / 64] &= ~bit;
  if (slot / 64 < slab->first_open_word)
    slab->first_open_word = slot / 64;
  if (is_full(slab))
    push(&with_room[slab->block_bytes / STEP_BYTES], slab);
  if (--slab->blocks == 0) {
    unlink_slab(slab);
    push(&unused, slab);
  }
}

void cold_free(void *block) {
  struct slab *slab = slab_of(block);
  size_t offset = (char *)block - start_of(slab);
  take_lock();
  release_slot(slab, offset / slab->block_bytes);
  for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + slab->block_bytes; page++)
    if (--slab->blocks_on_page[page] == 0)
      note_empty_page((slab - slabs) * (SLAB_BYTES / PAGE_BYTES) + page);
  drop_lock();
}

size_t cold_size(const void *block) {
  return slab_of(block)->block_bytes;
}
