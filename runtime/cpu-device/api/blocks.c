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
static struct range *spare[CLASSES];   // Linked through `above`.
static struct range *retired[CLASSES]; // Freed but still held. Linked likewise.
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

static struct range **list_for(struct range **lists, size_t bytes) {
  size_t class_bytes;
  return &lists[class_of(bytes, &class_bytes)];
}

static void push(struct range **list, struct block *block) {
  block->range.above = *list;
  *list = &block->range;
}

static struct block *unlink_block(struct range **link) {
  struct block *block = (struct block *)*link;
  *link = block->range.above;
  return block;
}

// What a stream frees it can have again at once, since its commands run in order.
static struct block *find_unused(size_t bytes, const void *stream) {
  struct range **link = list_for(retired, bytes);
  for (; stream && *link; link = &(*link)->above)
    if (((struct block *)*link)->freed_in == stream)
      return unlink_block(link);
  link = list_for(spare, bytes);
  if (*link)
    return unlink_block(link);
  size_t class_bytes;
  class_of(bytes, &class_bytes);
  char *memory = fresh_memory(class_bytes);
  if (!memory)
    return NULL;
  struct block *block = own_alloc(sizeof *block);
  block->range.start = (uintptr_t)memory;
  return block;
}

hipError_t allocate_like(void **address, size_t bytes, struct block wanted, const void *stream) {
  if (!address)
    return hipErrorInvalidValue;
  *address = NULL;
  if (!bytes)
    return hipSuccess;
  HOLD(LOCK_MEMORY);
  wanted.range.bytes = bytes;
  uint64_t capacity = settings()->memory_bytes;
  uint64_t most = wanted.kind & (MANAGED | PINNED) ? 1ull << 40 : capacity;
  if (bytes > most || device_bytes_of(&wanted) > capacity - used[wanted.device])
    return hipErrorOutOfMemory;
  struct block *block = find_unused(bytes, stream);
  if (!block)
    return hipErrorOutOfMemory;
  wanted.range.start = block->range.start;
  wanted.holds = block->holds;
  wanted.is_coarse_grained = starts_coarse_grained(wanted.kind, wanted.flags);
  wanted.is_allocated = !wanted.is_of_graph;
  *block = wanted;
  add_range(&live, &block->range);
  used[block->device] += device_bytes_of(block);
  *address = (void *)block->range.start;
  return hipSuccess;
}

hipError_t allocate_block(void **address, size_t bytes, enum block_kind kind, unsigned flags) {
  struct block wanted = {.kind = kind, .device = current_device(), .flags = flags};
  return allocate_like(address, bytes, wanted, NULL);
}

bool register_block(void *address, size_t bytes, struct block wanted) {
  HOLD(LOCK_MEMORY);
  if (find_range(live, (uintptr_t)address, bytes))
    return false;
  struct block *block = own_alloc(sizeof *block);
  *block = wanted;
  block->range = (struct range){.start = (uintptr_t)address, .bytes = bytes};
  block->is_allocated = true;
  add_range(&live, &block->range);
  return true;
}

static void recycle(struct block *block) {
  size_t class_bytes;
  struct range **list = &spare[class_of(block->range.bytes, &class_bytes)];
  if (class_bytes >= RELEASED_FROM_BYTES)
    madvise((void *)block->range.start, class_bytes, MADV_DONTNEED);
  push(list, block);
}

static void release(struct block *block, const void *stream) {
  remove_range(&live, &block->range);
  used[block->device] -= device_bytes_of(block);
  block->is_allocated = false;
  block->is_of_graph = false;
  block->freed_in = stream;
  if (block->kind & (REGISTERED | MAPPED))
    own_free(block, sizeof *block);
  else if (block->holds)
    push(list_for(retired, block->range.bytes), block);
  else
    recycle(block);
}

static void deallocate(struct block *block, const void *stream) {
  if (block->is_of_graph && block->holds)
    block->is_allocated = false;
  else
    release(block, stream);
}

static struct block *block_starting_at(const void *address, unsigned kinds) {
  struct block *block = (struct block *)find_range(live, (uintptr_t)address, 1);
  return block && block->range.start == (uintptr_t)address && block->kind & kinds ? block : NULL;
}

hipError_t free_block(void *address, unsigned kinds) {
  HOLD(LOCK_MEMORY);
  struct block *block = block_starting_at(address, kinds);
  if (!block || !block->is_allocated)
    return address ? hipErrorInvalidValue : hipSuccess;
  deallocate(block, NULL);
  return hipSuccess;
}

struct block *hold_block_at(const void *address) {
  HOLD(LOCK_MEMORY);
  struct block *block = block_starting_at(address, DEVICE | MANAGED | PINNED);
  if (block)
    ++block->holds;
  return block;
}

void hold_block(struct block *block) {
  HOLD(LOCK_MEMORY);
  ++block->holds;
}

void drop_block(struct block *block) {
  HOLD(LOCK_MEMORY);
  --block->holds;
  if (block->holds || block->is_allocated)
    return;
  if (block->is_of_graph) {
    release(block, NULL);
    return;
  }
  struct range **link = list_for(retired, block->range.bytes);
  while (*link != &block->range)
    link = &(*link)->above;
  recycle(unlink_block(link));
}

bool free_held_block(struct block *block, const void *stream) {
  HOLD(LOCK_MEMORY);
  if (!block->is_allocated)
    return false;
  deallocate(block, stream);
  return true;
}

void allocate_held_block(struct block *block) {
  HOLD(LOCK_MEMORY);
  block->is_allocated = block->is_of_graph;
}

bool claim_device_bytes(int device, uint64_t bytes) {
  HOLD(LOCK_MEMORY);
  if (bytes > settings()->memory_bytes - used[device])
    return false;
  used[device] += bytes;
  return true;
}

void return_device_bytes(int device, uint64_t bytes) {
  HOLD(LOCK_MEMORY);
  used[device] -= bytes;
}

void free_all_blocks(int device) {
  HOLD(LOCK_MEMORY);
  struct range *kept = NULL;
  while (live) {
    struct block *block = (struct block *)live;
    if (block->device == device && block->kind != MAPPED) {
      release(block, NULL);
    } else {
      remove_range(&live, &block->range);
      add_range(&kept, &block->range);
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
