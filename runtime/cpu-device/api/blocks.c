// The device's allocator. Its memory is apart from the host's heap, backed only where touched, and
// never unmapped: as on a GPU, a kernel that strays a little does not fault.
#include "api/memory.h"
#include "settings.h"

#include <sys/mman.h>

enum {
  ALIGNMENT = 256,
  ARENA_BYTES = 256 << 20,
  MARGIN_BYTES = 2 << 20,
  RELEASED_FROM_BYTES = 1 << 20,
  CLASSES_PER_DOUBLING = 4,
  CLASSES = 64 * CLASSES_PER_DOUBLING,
};

static struct range *live;
static struct range *spare[CLASSES]; // Linked through `above`.
static uint64_t used[MAX_DEVICES];
// The arena is known by its last byte. A pointer to its next block would hide that block's leak.
static char *arena_end;
static size_t arena_left;

// Returns the size class for `bytes`. There are four between one power of two and the next.
static int class_of(size_t bytes, size_t *class_bytes) {
  bytes = round_up(bytes, ALIGNMENT);
  int shift = 63 - __builtin_clzll(bytes - 1) - 2;
  size_t quarters = ((bytes - 1) >> shift) + 1;
  *class_bytes = quarters << shift;
  return shift * CLASSES_PER_DOUBLING + quarters - CLASSES_PER_DOUBLING - 1;
}

static char *fresh_memory(size_t bytes) {
  size_t alignment = bytes < PAGE_BYTES ? ALIGNMENT : PAGE_BYTES;
  if (arena_left / alignment * alignment < bytes) {
    size_t room = bytes > ARENA_BYTES ? bytes : ARENA_BYTES;
    char *arena = map_pages(room + 2 * MARGIN_BYTES);
    if (!arena)
      return NULL;
    arena_end = arena + room + 2 * MARGIN_BYTES - 1;
    arena_left = room;
  }
  arena_left = arena_left / alignment * alignment - bytes;
  return arena_end + 1 - MARGIN_BYTES - arena_left - bytes;
}

static uint64_t device_bytes_of(const struct block *block) {
  return block->kind & (DEVICE | KERNEL_HEAP) ? round_up(block->range.bytes, ALIGNMENT) : 0;
}

static bool starts_coarse_grained(enum block_kind kind, unsigned flags) {
  if (kind == PINNED)
    return flags & hipHostMallocNonCoherent;
  return kind != MANAGED && !(flags & hipDeviceMallocFinegrained);
}

hipError_t allocate_block(void **address, size_t bytes, enum block_kind kind, unsigned flags) {
  if (!address)
    return hipErrorInvalidValue;
  *address = NULL;
  if (!bytes)
    return hipSuccess;
  HOLD(LOCK_MEMORY);
  struct block wanted = {
      {.bytes = bytes}, kind, current_device(), flags, starts_coarse_grained(kind, flags)};
  uint64_t capacity = settings()->memory_bytes;
  uint64_t most = kind & (MANAGED | PINNED) ? 1ull << 40 : capacity;
  if (bytes > most || device_bytes_of(&wanted) > capacity - used[wanted.device])
    return hipErrorOutOfMemory;
  size_t class_bytes;
  struct range **reusable = &spare[class_of(bytes, &class_bytes)];
  struct block *block = (struct block *)*reusable;
  wanted.range.start = block ? block->range.start : (uintptr_t)fresh_memory(class_bytes);
  if (!wanted.range.start)
    return hipErrorOutOfMemory;
  if (block)
    *reusable = block->range.above;
  else
    block = own_alloc(sizeof *block);
  *block = wanted;
  add_range(&live, &block->range);
  used[block->device] += device_bytes_of(block);
  *address = (void *)block->range.start;
  return hipSuccess;
}

hipError_t register_block(void *address, size_t bytes, unsigned flags) {
  HOLD(LOCK_MEMORY);
  if (find_range(live, (uintptr_t)address, bytes))
    return hipErrorHostMemoryAlreadyRegistered;
  struct block *block = own_alloc(sizeof *block);
  *block = (struct block){
      {.start = (uintptr_t)address, .bytes = bytes}, REGISTERED, current_device(), flags, false};
  add_range(&live, &block->range);
  return hipSuccess;
}

static void release(struct block *block) {
  remove_range(&live, &block->range);
  used[block->device] -= device_bytes_of(block);
  if (block->kind == REGISTERED) {
    own_free(block, sizeof *block);
    return;
  }
  size_t class_bytes;
  struct range **reusable = &spare[class_of(block->range.bytes, &class_bytes)];
  if (class_bytes >= RELEASED_FROM_BYTES)
    madvise((void *)block->range.start, class_bytes, MADV_DONTNEED);
  block->range.above = *reusable;
  *reusable = &block->range;
}

hipError_t free_block(void *address, unsigned kinds) {
  HOLD(LOCK_MEMORY);
  struct block *block = (struct block *)find_range(live, (uintptr_t)address, 1);
  if (!block || block->range.start != (uintptr_t)address || !(block->kind & kinds))
    return address ? hipErrorInvalidValue : hipSuccess;
  release(block);
  return hipSuccess;
}

void free_all_blocks(int device) {
  HOLD(LOCK_MEMORY);
  struct range *kept = NULL;
  while (live) {
    struct range *range = live;
    if (((struct block *)range)->device == device) {
      release((struct block *)range);
    } else {
      remove_range(&live, range);
      add_range(&kept, range);
    }
  }
  live = kept;
}

struct block block_at(const void *address) {
  HOLD(LOCK_MEMORY);
  const struct block *block = (struct block *)find_range(live, (uintptr_t)address, 1);
  return block ? *block : (struct block){0};
}

void set_coarse_grained(const void *address, bool is_coarse_grained) {
  HOLD(LOCK_MEMORY);
  struct block *block = (struct block *)find_range(live, (uintptr_t)address, 1);
  if (block)
    block->is_coarse_grained = is_coarse_grained;
}

uint64_t bytes_in_use(int device) {
  HOLD(LOCK_MEMORY);
  return used[device];
}
