// The accesses of detail builds: traffic, heat, and those that miss their block.
#include "host/ranges.h"

#include "base/atomic_list.h"
#include "base/log.h"
#include "base/os.h"
#include "blocks/registry.h"
#include "heap/thread_state.h"
#include "stats/faults.h"

// The block that one pointer last led to. Its next access likely goes there too, and then the
// addresses of the counters do not have to wait for a chain of loads.
struct block_cache_entry {
  _Alignas(64) uintptr_t start;
  uint64_t bytes;
  const struct block_header *header;
  struct block_header header_copy; // While the header equals this, it is still the same block.
  struct access_detail *detail;
  uint64_t *counter;
  uint64_t bin_scale; // offset * bin_scale >> BIN_SHIFT is the bin; exactly so up to 512 MiB.
};
enum { BLOCK_CACHE_ENTRIES = 512, BIN_SHIFT = 58 };
_Static_assert(PROF_HEAT_BINS == 1 << (63 - BIN_SHIFT), "the scale is 2^63 over the size");

// This may run in a signal handler while the interrupted code reads the old array, so that is not
// freed.
static bool make_room_for_detail(struct array *details, uint64_t context_id) {
  if (context_id < details->count)
    return true;
  struct array grown = {0};
  struct access_detail **items = array_grow(&grown, sizeof *items, 2 * context_id + 1);
  if (!items)
    return false;
  for (size_t i = 0; i < details->count; i++)
    items[i] = ((struct access_detail **)details->items)[i];
  *details = grown;
  return true;
}

static struct access_detail *add_thread_detail(struct thread_state *thread,
                                               struct context *context) {
  if (!thread->block_cache) {
    thread->block_cache = internal_alloc(BLOCK_CACHE_ENTRIES * sizeof *thread->block_cache);
    thread->idle_block_cache = thread->block_cache;
  }
  if (!make_room_for_detail(&thread->details, context->id))
    return NULL;
  struct access_detail *detail = internal_alloc(sizeof *detail);
  if (!detail)
    return NULL;
  ((struct access_detail **)thread->details.items)[context->id] = detail;
  ATOMIC_LIST_PUSH(&context->details, detail, next);
  return detail;
}

NOINLINE static struct access_detail *add_detail(struct context *context) {
  static struct access_detail discarded;
  uint64_t mask = signals_block();
  struct thread_state *thread = thread_state_acquire();
  struct access_detail *detail = thread ? add_thread_detail(thread, context) : NULL;
  signals_restore(mask);
  if (!detail)
    WARN_ONCE("out of memory for detail: some host traffic is missing; raise `ulimit -v`");
  return detail ? detail : &discarded;
}

// NULL if this thread has none for the context yet.
ALWAYS_INLINE struct access_detail *known_detail(uint64_t context_id) {
  const struct thread_state *thread = current_thread_state;
  return LIKELY(thread && context_id < thread->details.count)
             ? ((struct access_detail **)thread->details.items)[context_id]
             : NULL;
}

ALWAYS_INLINE void add_traffic(struct access_detail *detail, uint64_t count, uint64_t bytes,
                               unsigned kinds) {
  if (kinds & ABI_READ) {
    counter_add(&detail->traffic.reads, count);
    counter_add(&detail->traffic.bytes_read, bytes);
  }
  if (kinds & ABI_WRITE) {
    counter_add(&detail->traffic.writes, count);
    counter_add(&detail->traffic.bytes_written, bytes);
  }
}

// The first access must be inside the block. What goes past the block's end counts for its last
// bin.
ALWAYS_INLINE void add_heat(struct access_detail *detail, uint64_t offset, uint64_t block_bytes,
                            const struct strided_accesses *accesses) {
  uint64_t left = accesses->count;
  while (left) {
    uint64_t bin = min_u64(offset * PROF_HEAT_BINS / block_bytes, PROF_HEAT_BINS - 1);
    uint64_t bin_end = ((bin + 1) * block_bytes + PROF_HEAT_BINS - 1) / PROF_HEAT_BINS;
    bool stays = offset + (left - 1) * accesses->stride < bin_end || bin + 1 == PROF_HEAT_BINS;
    uint64_t count =
        stays || !accesses->stride ? left : (bin_end - offset - 1) / accesses->stride + 1;
    counter_add(&detail->heat[bin], count);
    left -= count;
    offset += count * accesses->stride;
  }
}

static void add_to_block(const struct live_block *live, const struct strided_accesses *accesses) {
  struct access_detail *detail = known_detail(live->context->id);
  if (!detail)
    detail = add_detail(live->context);
  add_traffic(detail, accesses->count, accesses->bytes, accesses->kinds);
  add_heat(detail, accesses->address - live->address, live->bytes, accesses);
}

// Adds those of the strided accesses in `data` that start inside the block, and returns how many.
static uint64_t add_part_to_block(const struct live_block *live, const void *data) {
  struct strided_accesses accesses = *(const struct strided_accesses *)data;
  uint64_t step = max_u64(accesses.stride, 1);
  uint64_t first =
      live->address > accesses.address ? (live->address - accesses.address - 1) / step + 1 : 0;
  uint64_t end = (live->address + live->bytes - accesses.address - 1) / step + 1;
  end = accesses.stride ? min_u64(end, accesses.count) : accesses.count;
  if (first >= end)
    return 0;
  accesses.address += first * accesses.stride;
  accesses.bytes = min_u64(accesses.bytes, end * accesses.each) - first * accesses.each;
  accesses.count = end - first;
  add_to_block(live, &accesses);
  return accesses.count;
}

static void report(const uintptr_t *frame, struct heap_block block,
                   struct strided_accesses accesses) {
  struct context_stats *stats = header_stats(block.header);
  if (!stats || guard_is_held())
    return;
  struct prof_fault fault = {.kind = !(block.header->flags & HEADER_LIVE) ? PROF_USE_AFTER_FREE
                                     : accesses.kinds & ABI_WRITE         ? PROF_INVALID_WRITE
                                                                          : PROF_INVALID_READ,
                             .count = 1,
                             .offset = accesses.address - block.address,
                             .access_bytes = accesses.bytes,
                             .block_bytes = heap_block_bytes(block)};
  struct stack stack;
  unwind(&(struct call_site){"", frame}, &stack);
  fault_record(stats->context, fault, &stack, NULL);
}

// An address between two blocks is blamed on the nearer one.
static bool nearest_block(uintptr_t address, struct heap_block *block) {
  const struct chunk *head = chunk_at(address)->head;
  if (!head)
    return false;
  if (!heap_block_at(address, block))
    return address < head->first
               ? heap_block_at(head->first, block)
               : head->used &&
                     heap_block_at(head->first + (head->used - 1) * head->slot_bytes, block);
  uintptr_t end = block->address + heap_block_bytes(*block),
            next = block->address + head->slot_bytes;
  struct heap_block after;
  if (address >= end && next - address <= address - end && heap_block_at(next, &after) &&
      after.header != block->header && after.header->flags & HEADER_LIVE)
    *block = after;
  return true;
}

NOINLINE static void add_slowly(const uintptr_t *frame, struct strided_accesses accesses) {
  const struct chunk *chunk = counted_chunk_at(accesses.address);
  struct heap_block block;
  if (!chunk)
    return;
  if (nearest_block(accesses.address, &block)) {
    uint64_t offset = accesses.address - block.address, bytes = heap_block_bytes(block);
    uint64_t extent = (accesses.count - 1) * (accesses.stride - accesses.each) + accesses.bytes;
    if (!(block.header->flags & HEADER_LIVE) || offset >= bytes || extent > bytes - offset) {
      report(frame, block, accesses);
      return;
    }
    struct context_stats *stats = header_stats(block.header);
    if (stats)
      add_to_block(
          &(struct live_block){.context = stats->context, .address = block.address, .bytes = bytes},
          &accesses);
  }
  count_strided_accesses(accesses);
  if (chunk->is_tracked)
    blocks_count_accesses(accesses.address,
                          accesses.address + (accesses.count - 1) * accesses.stride + 1,
                          add_part_to_block, &accesses);
}

// Only for the plain case: no pool is near, and this thread has counted for the context before.
ALWAYS_INLINE bool remember(struct block_cache_entry *entry, uintptr_t address) {
  struct heap_block block;
  uintptr_t table_entry = table_entry_for(address);
  if (!table_entry || !heap_block_at(address, &block) || !(block.header->flags & HEADER_LIVE) ||
      !block.header->stats_index || block.chunk->is_tracked ||
      block.chunk->generation != chunk_generation)
    return false;
  struct access_detail *detail = known_detail(header_stats(block.header)->context_id);
  uint64_t bytes = heap_block_bytes(block);
  if (!detail || !bytes)
    return false;
  if (bytes != entry->bytes)
    entry->bin_scale = (UINT64_C(1) << 63) / bytes + 1;
  entry->start = block.address;
  entry->bytes = bytes;
  entry->header = block.header;
  entry->header_copy = *block.header;
  entry->detail = detail;
  entry->counter = counter_at(table_entry, address);
  return true;
}

ALWAYS_INLINE bool covers(const struct block_cache_entry *entry, uintptr_t address,
                          uint64_t extent) {
  uint64_t offset = address - entry->start;
  return offset < entry->bytes && extent <= entry->bytes - offset;
}

ALWAYS_INLINE bool is_same_header(const struct block_header *a, const struct block_header *b) {
  return __builtin_memcmp(a, b, sizeof *a / 2) == 0 &&
         __builtin_memcmp(&a->leak_state, &b->leak_state, sizeof *a / 2) == 0;
}

// Returns the entry for the live block that holds all `extent` bytes, or NULL. Without `may_look`,
// only the block that is already in the entry is tried. Call return_cache_entry when done with an
// entry.
ALWAYS_INLINE struct block_cache_entry *borrow_cache_entry(uint32_t key, uintptr_t address,
                                                           uint64_t extent, bool may_look) {
  struct thread_state *thread = current_thread_state;
  struct block_cache_entry *entry = LIKELY(thread) ? thread->idle_block_cache : NULL;
  if (UNLIKELY(!entry))
    return NULL;
  // Hides the cache from signal handlers, which could otherwise replace the entry while it is in
  // use.
  thread->idle_block_cache = NULL;
  atomic_signal_fence(memory_order_seq_cst);
  entry += key % BLOCK_CACHE_ENTRIES;
  if (LIKELY(covers(entry, address, extent) && !(counting_modes & COUNTING_TRACKED) &&
             is_same_header(entry->header, &entry->header_copy)) ||
      (may_look && remember(entry, address) && covers(entry, address, extent)))
    return entry;
  thread->idle_block_cache = thread->block_cache;
  return NULL;
}

ALWAYS_INLINE uint64_t bin_of(const struct block_cache_entry *live, uintptr_t address) {
  return ((address - live->start) * live->bin_scale >> BIN_SHIFT) % PROF_HEAT_BINS;
}

ALWAYS_INLINE void return_cache_entry(void) {
  atomic_signal_fence(memory_order_seq_cst);
  current_thread_state->idle_block_cache = current_thread_state->block_cache;
}

// Returns false if it is not the plain case.
ALWAYS_INLINE bool add_quickly(uint32_t key, const struct strided_accesses *accesses) {
  uintptr_t last = accesses->address + (accesses->count - 1) * accesses->stride;
  const struct block_cache_entry *live = borrow_cache_entry(
      key, accesses->address,
      (accesses->count - 1) * (accesses->stride - accesses->each) + accesses->bytes, true);
  if (UNLIKELY(!live))
    return false;
  uint64_t bin = bin_of(live, accesses->address);
  add_traffic(live->detail, accesses->count, accesses->bytes, accesses->kinds);
  if (bin == bin_of(live, last))
    counter_add(&live->detail->heat[bin], accesses->count);
  else if (accesses->count <= PROF_HEAT_BINS)
    for (uintptr_t at = accesses->address; at <= last; at += accesses->stride)
      counter_add(&live->detail->heat[bin_of(live, at)], 1);
  else
    add_heat(live->detail, accesses->address - live->start, live->bytes, accesses);
  counter_add(live->counter, accesses->count);
  return_cache_entry();
  return true;
}

void detail_add_range(const uintptr_t *frame, const struct strided_accesses *accesses) {
  if (!add_quickly(frame[FRAME_RETURN_ADDRESS] / 4 + accesses->kinds, accesses))
    add_slowly(frame, *accesses);
}

NOINLINE static void add_loop_slowly(const uintptr_t *frame, uintptr_t first, int64_t stride,
                                     struct strided_accesses accesses) {
  struct live_block live;
  if (!in_heap_zones(first) ||
      (heap_find(accesses.address, &live) &&
       accesses.address + (accesses.count - 1) * accesses.stride + accesses.each <=
           live.address + live.bytes)) {
    add_slowly(frame, accesses);
    return;
  }
  // Some accesses miss the block, so each is checked. The program will fault at the first unmapped
  // page.
  for (uint64_t left = accesses.count; left && page_is_readable(first); left--, first += stride)
    add_slowly(frame, (struct strided_accesses){first, 1, 0, accesses.each, accesses.each,
                                                accesses.kinds});
}

ALWAYS_INLINE bool add_one_quickly(uintptr_t address, uint64_t shape, uint32_t key, bool may_look) {
  uint64_t bytes = shape >> ABI_KIND_BITS;
  const struct block_cache_entry *live = borrow_cache_entry(key, address, bytes, may_look);
  if (UNLIKELY(!live))
    return false;
  add_traffic(live->detail, 1, bytes, shape);
  counter_add(live->counter, 1);
  counter_add(&live->detail->heat[bin_of(live, address)], 1);
  return_cache_entry();
  return true;
}

NOINLINE static void add_one(uintptr_t address, uint64_t shape, uint32_t key) {
  if (LIKELY(add_one_quickly(address, shape, key, true)))
    return;
  uint64_t bytes = shape >> ABI_KIND_BITS;
  add_slowly(__builtin_frame_address(0),
             (struct strided_accesses){address, 1, 0, bytes, bytes, shape % (1 << ABI_KIND_BITS)});
  PREVENT_TAIL_CALL();
}

// One access of a detail build. It has no frame of its own, since the slow path is a tail call.
EXPORT void __gpu_memprof_access(uintptr_t address, uint64_t shape, uint32_t key) {
  if (!add_one_quickly(address, shape, key, false) && chunk_at(address))
    add_one(address, shape, key);
}

// The accesses that one instruction is about to make in a loop.
EXPORT void __gpu_memprof_loop(uintptr_t address, int64_t stride, uint64_t count, uint64_t shape,
                               uint32_t key) {
  if (!chunk_at(address))
    return;
  uint64_t bytes = shape >> ABI_KIND_BITS, step = stride < 0 ? -stride : stride;
  struct strided_accesses accesses = {stride < 0 ? address - (count - 1) * step : address,
                                      count,
                                      step,
                                      bytes,
                                      count * bytes,
                                      shape % (1 << ABI_KIND_BITS)};
  if (LIKELY(add_quickly(key, &accesses)))
    return;
  add_loop_slowly(__builtin_frame_address(0), address, stride,
                  (struct strided_accesses){accesses.address, count, step, bytes, accesses.bytes,
                                            accesses.kinds});
  PREVENT_TAIL_CALL();
}
