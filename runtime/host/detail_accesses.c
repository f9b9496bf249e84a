// The calls of detail builds, and their fast path: all goes to one live block with no pool near.
#include "abi/access_groups.h"
#include "base/internal_alloc.h"
#include "heap/thread_state.h"
#include "host/checked_accesses.h"
#include "host/false_sharing.h"

#include <sys/single_threaded.h>

// The block that one pointer last led to. Its next access likely goes there too, and then the
// addresses of the counters do not have to wait for a chain of loads.
struct block_cache_entry {
  _Alignas(64) uintptr_t start;
  uint64_t bytes;
  const struct block_header *header;
  struct block_header header_copy; // While the header equals this, it is still the same block.
  uint64_t *counter;
  // offset * bin_scale >> BIN_SHIFT is the bin; exactly so up to 512 MiB.
  uint64_t bin_scale, scaled_bytes;
};
enum { BLOCK_CACHE_ENTRIES = 512, BIN_SHIFT = 58 };
_Static_assert(PROF_HEAT_BINS == 1 << (63 - BIN_SHIFT), "the scale is 2^63 over the size");

// For after the slow path, which makes the thread's state and its table.
static void make_cache(void) {
  struct thread_state *thread = current_thread_state;
  if (!thread || thread->block_cache || !thread->counts_table)
    return;
  thread->block_cache = internal_alloc(BLOCK_CACHE_ENTRIES * sizeof *thread->block_cache);
  thread->idle_block_cache = thread->block_cache;
}

ALWAYS_INLINE bool remember(struct block_cache_entry *entry, uintptr_t address) {
  struct heap_block block;
  uintptr_t table_entry = table_entry_for(address);
  if (UNLIKELY(!table_entry || !heap_block_at(address, &block) ||
               !(block.header->flags & HEADER_LIVE) || !block.header->stats_index ||
               chunk_at(address)->is_tracked || block.chunk->generation != chunk_generation))
    return false;
  entry->start = block.address;
  entry->bytes = heap_block_bytes(block);
  entry->header = block.header;
  entry->header_copy = *block.header;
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

ALWAYS_INLINE void return_cache(struct thread_state *thread) {
  atomic_signal_fence(memory_order_seq_cst);
  thread->idle_block_cache = thread->block_cache;
}

// Returns the entry for the live block that holds all `extent` bytes, or NULL. Call return_cache
// when done with an entry.
ALWAYS_INLINE struct block_cache_entry *borrow_entry(struct thread_state *thread, uint32_t key,
                                                     uintptr_t address, uint64_t extent) {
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
      (remember(entry, address) && covers(entry, address, extent)))
    return entry;
  return_cache(thread);
  return NULL;
}

ALWAYS_INLINE uint64_t bin_of(const struct block_cache_entry *live, uint64_t offset) {
  return (offset * live->bin_scale >> BIN_SHIFT) % PROF_HEAT_BINS;
}

// Returns false, and adds nothing, for a run that reaches into several bins.
ALWAYS_INLINE bool add_heat(struct block_cache_entry *live, struct offset_counts *counts,
                            const struct offset_run *run) {
  if (UNLIKELY(live->scaled_bytes != live->bytes)) {
    live->scaled_bytes = live->bytes;
    live->bin_scale = (UINT64_C(1) << 63) / live->bytes + 1;
  }
  uint64_t *heat = counts->detail->heat, bin = bin_of(live, run->offset);
  if (bin ==
      bin_of(live, run->offset + (run->count - 1) * run->stride + counts->last_part_offset)) {
    counter_add(&heat[bin], run->count * counts->part_count);
    return true;
  }
  if (run->count > PROF_HEAT_BINS)
    return false;
  for (size_t part = 0; part < counts->part_count; part++)
    for (uint64_t turn = 0; turn < run->count; turn++)
      counter_add(
          &heat[bin_of(live, run->offset + turn * run->stride + counts->parts[part].offset)], 1);
  return true;
}

NOINLINE static bool sample_writes(uintptr_t address, const struct offset_counts *counts) {
  struct heap_block block;
  for (size_t i = 0; i < counts->part_count; i++)
    if (counts->parts[i].kinds & ABI_WRITE && heap_block_at(address, &block))
      false_sharing_note_write(&counts->parts[i], block, address + counts->parts[i].offset);
  return true;
}

// These two return false, and add nothing, if it is not the plain case or a cell is missing.
ALWAYS_INLINE bool add_once_quickly(uint32_t key, uint64_t call, uintptr_t address,
                                    uint64_t extent) {
  struct thread_state *thread = current_thread_state;
  struct block_cache_entry *live = borrow_entry(thread, key, address, extent);
  if (UNLIKELY(!live))
    return false;
  struct offset_counts *counts =
      find_counts(thread->counts_table, call, live->header_copy.stats_index, live->bytes);
  uint64_t *cell = LIKELY(counts) ? cell_at(counts, address - live->start) : NULL;
  if (UNLIKELY(!cell)) {
    return_cache(thread);
    return false;
  }
  counter_add(cell, 1);
  counter_add(live->counter, counts->part_count);
  if (!counts->block_bytes) {
    counts->span_bytes = 1;
    add_heat(live, counts, &(struct offset_run){address - live->start, .count = 1});
  }
  return_cache(thread);
  return LIKELY(__libc_single_threaded || !counts->has_writes || *cell % SHARING_SAMPLE_PERIOD) ||
         sample_writes(address, counts);
}

ALWAYS_INLINE uint64_t extent_of(const struct offset_run *run, uint64_t turn_bytes) {
  return (run->count - 1) * run->stride + turn_bytes;
}

// The run's offset is an address.
ALWAYS_INLINE bool add_run_quickly(uint32_t key, uint64_t call, struct offset_run run,
                                   uint64_t turn_bytes) {
  struct thread_state *thread = current_thread_state;
  struct block_cache_entry *live =
      borrow_entry(thread, key, run.offset, extent_of(&run, turn_bytes));
  if (UNLIKELY(!live))
    return false;
  run.offset -= live->start;
  run.block_bytes = live->bytes;
  struct offset_counts *counts =
      find_counts(thread->counts_table, call, live->header_copy.stats_index, live->bytes);
  bool is_added = LIKELY(counts) && add_run_to_cells(counts, &run);
  if (LIKELY(is_added)) {
    counter_add(live->counter, run.count * counts->part_count);
    if (!counts->block_bytes && UNLIKELY(!add_heat(live, counts, &run)))
      add_run_to_heat(counts, &(struct offset_run){run.offset, run.count, run.stride, live->bytes});
  }
  return_cache(thread);
  return is_added;
}

static struct strided_accesses words_of(uintptr_t address, uint64_t bytes, uint64_t each_bytes,
                                        unsigned kinds) {
  return (struct strided_accesses){
      address, (bytes + each_bytes - 1) / each_bytes, each_bytes, each_bytes, bytes, kinds};
}

// The whole words and the rest are two calls' worth, so they are taken one after the other.
void detail_add_range(const uintptr_t *frame, const struct strided_accesses *accesses) {
  uintptr_t caller = frame[FRAME_RETURN_ADDRESS];
  uint32_t key = caller / 4 + accesses->kinds;
  struct strided_accesses left = *accesses;
  struct thread_state *thread = current_thread_state;
  if (LIKELY(borrow_entry(thread, key, left.address, left.bytes))) {
    return_cache(thread);
    uint64_t words = left.bytes / RANGE_WORD_BYTES;
    if (words &&
        add_run_quickly(key, single_call(caller, RANGE_WORD_BYTES << ABI_KIND_BITS | left.kinds),
                        (struct offset_run){left.address, words, .stride = RANGE_WORD_BYTES},
                        RANGE_WORD_BYTES))
      left = words_of(left.address + words * RANGE_WORD_BYTES, left.bytes % RANGE_WORD_BYTES,
                      RANGE_WORD_BYTES, left.kinds);
    if (!left.bytes ||
        (left.bytes < RANGE_WORD_BYTES &&
         add_once_quickly(key, single_call(caller, left.bytes << ABI_KIND_BITS | left.kinds),
                          left.address, left.bytes)))
      return;
  }
  checked_add(frame, left);
  make_cache();
}

static struct strided_accesses one_access(uintptr_t address, uint64_t shape) {
  uint64_t bytes = shape >> ABI_KIND_BITS;
  return (struct strided_accesses){address, 1, 0, bytes, bytes, shape % (1 << ABI_KIND_BITS)};
}

NOINLINE static void add_one_slowly(uintptr_t address, uint64_t shape, uint32_t key) {
  (void)key;
  checked_add(__builtin_frame_address(0), one_access(address, shape));
  make_cache();
  PREVENT_TAIL_CALL();
}

// One access. It has no frame of its own, since the slow path is a tail call. The key tells the
// pointers of a function apart.
EXPORT void __gpu_memprof_access(uintptr_t address, uint64_t shape, uint32_t key) {
  uint64_t call = single_call((uintptr_t)__builtin_return_address(0), shape);
  if (chunk_at(address) && UNLIKELY(!add_once_quickly(key, call, address, shape >> ABI_KIND_BITS)))
      __attribute__
    ((musttail)) return add_one_slowly(address, shape, key);
}

// The accesses that one instruction is about to make in a loop.
EXPORT void __gpu_memprof_loop(uintptr_t address, int64_t stride, uint64_t count, uint64_t shape,
                               uint32_t key) {
  uint64_t call = single_call((uintptr_t)__builtin_return_address(0), shape);
  if (!chunk_at(address) || LIKELY(add_run_quickly(key, call, upward_run(address, stride, count),
                                                   shape >> ABI_KIND_BITS)))
    return;
  checked_add_loop(__builtin_frame_address(0), one_access(address, shape), stride, count);
  make_cache();
  PREVENT_TAIL_CALL();
}

// Returns how many there are, or 0 while some member has never made its own call.
static size_t parts_of(const struct abi_group *group, struct access_part parts[ABI_MOST_MEMBERS]) {
  const struct abi_member *members = (const void *)(group + 1);
  size_t count = 0;
  for (const struct abi_member *member = members; member < members + group->member_count;
       member++) {
    uintptr_t caller = __atomic_load_n(&member->return_address, __ATOMIC_RELAXED);
    if (!caller)
      return 0;
    for (uint32_t done = 0; done < member->bytes; done += member->each_bytes)
      parts[count++] =
          (struct access_part){caller, 0, member->offset + done,
                               min_u64(member->each_bytes, member->bytes - done), member->kinds};
  }
  return count;
}

// Serves the plain case when only the group's counts or cells are missing.
NOINLINE static bool add_group_slowly(const struct abi_group *group, uint32_t key,
                                      uintptr_t address, int64_t stride, uint64_t count) {
  struct offset_run run = upward_run(address, stride, count);
  struct thread_state *thread = current_thread_state;
  const struct block_cache_entry *live =
      borrow_entry(thread, key, run.offset, extent_of(&run, group->extent_bytes));
  if (!live)
    return false;
  struct access_part parts[ABI_MOST_MEMBERS];
  struct call_parts call = {(uintptr_t)group, parts, parts_of(group, parts)};
  run.offset -= live->start;
  run.block_bytes = live->bytes;
  if (call.count) {
    counts_add_slowly(header_stats(&live->header_copy)->context, live->header_copy.stats_index,
                      &call, &run);
    counter_add(live->counter, count * call.count);
  }
  return_cache(thread);
  return call.count;
}

EXPORT bool __gpu_memprof_group(uintptr_t address, const struct abi_group *group, uint32_t key) {
  if (!chunk_at(address))
    return !chunk_at(address + group->extent_bytes);
  return LIKELY(add_once_quickly(key, (uintptr_t)group, address, group->extent_bytes)) ||
         add_group_slowly(group, key, address, 0, 1);
}

EXPORT bool __gpu_memprof_group_loop(uintptr_t address, int64_t stride, uint64_t count,
                                     const struct abi_group *group, uint32_t key) {
  if (!chunk_at(address))
    return !chunk_at(address + group->extent_bytes);
  return LIKELY(add_run_quickly(key, (uintptr_t)group, upward_run(address, stride, count),
                                group->extent_bytes)) ||
         add_group_slowly(group, key, address, stride, count);
}

// `address` is the group's. Outside a loop, `count` is 1.
EXPORT void __gpu_memprof_member(uintptr_t address, int64_t stride, uint64_t count,
                                 struct abi_member *member) {
  if (!__atomic_load_n(&member->return_address, __ATOMIC_RELAXED))
    __atomic_store_n(&member->return_address, (uintptr_t)__builtin_return_address(0),
                     __ATOMIC_RELAXED);
  struct strided_accesses accesses =
      words_of(address + member->offset, member->bytes, member->each_bytes, member->kinds);
  if (count == 1)
    checked_add(__builtin_frame_address(0), accesses);
  else
    checked_add_loop(__builtin_frame_address(0), accesses, stride, count);
  make_cache();
  PREVENT_TAIL_CALL();
}
