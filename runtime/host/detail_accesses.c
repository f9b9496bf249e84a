// The calls of detail builds, and their fast path: all goes to one live block with no pool near.
#include "abi/access_groups.h"
#include "host/checked_accesses.h"
#include "host/false_sharing.h"

#include <sys/single_threaded.h>

// Where an address is in a live block.
struct position {
  uint64_t offset, block_bytes, owner;
};

// Returns false if it is not the plain case. A block that a child inherited passes, but the child
// has no counts for its owner.
ALWAYS_INLINE bool find_position(struct chunk *chunk, uintptr_t address, struct position *found) {
  uint64_t from_first = address - chunk->first;
  uint64_t index = (__uint128_t)from_first * chunk->reciprocal >> 64;
  if (UNLIKELY(index >= chunk->plain_slots))
    return false;
  struct heap_block block = chunk_block(chunk, index);
  *found = (struct position){address - block.address, heap_block_bytes(block),
                             header_stats_index(block.header)};
  return LIKELY(block.header->flags & HEADER_LIVE);
}

ALWAYS_INLINE bool is_in_bounds(const struct position *at, uint64_t extent) {
  return LIKELY(at->offset < at->block_bytes) && LIKELY(extent <= at->block_bytes - at->offset);
}

NOINLINE static void sample_writes(uintptr_t address, const struct offset_counts *counts) {
  struct heap_block block;
  for (size_t i = 0; i < counts->part_count; i++)
    if (counts->parts[i].kinds & ABI_WRITE && heap_block_at(address, &block))
      false_sharing_note_write(&counts->parts[i], block, address + counts->parts[i].offset);
}

// These three return false, and add nothing, if it is not the plain case or a cell is missing.
// The first is for counts of ANY_SIZE. It adds the heat, and turns steps into the cell's index.
ALWAYS_INLINE bool add_heat(struct offset_counts *counts, size_t part_count,
                            const struct position *at, uint64_t *index) {
  if (UNLIKELY(counts->block_bytes != ANY_SIZE) || !is_in_bounds(at, counts->extent_bytes))
    return false;
  if (counts->is_folded && LIKELY(*index < MOST_STEPS)) {
    *index = folded(counts, *index);
    counts->span_bytes = 1;
  } else if (UNLIKELY(*index >= counts->length)) {
    return false;
  }
  for (size_t i = 0; i < part_count; i++) {
    uint64_t offset = at->offset + (part_count > 1 ? counts->parts[i].offset : 0);
    counter_add(&counts->detail->heat[heat_bin(offset, at->block_bytes)], 1);
  }
  return true;
}

ALWAYS_INLINE bool add_once_quickly(struct chunk *chunk, uint64_t call, uintptr_t address,
                                    bool is_group) {
  struct position at;
  if (UNLIKELY(!find_position(chunk, address, &at)))
    return false;
  struct offset_counts *counts = find_counts(own_counts_table, call, at.owner);
  uintptr_t table_entry = table_entry_for(address);
  if (UNLIKELY(!counts) || UNLIKELY(!table_entry))
    return false;
  uint64_t index = steps_in(counts, at.offset - counts->origin);
  size_t part_count = is_group ? counts->part_count : 1;
  if (counts->block_bytes == at.block_bytes ? UNLIKELY(index >= counts->length)
                                            : !add_heat(counts, part_count, &at, &index))
    return false;
  access_counters_add_at(table_entry, address, part_count);
  counter_add(&counts->cells[index], 1);
  if (UNLIKELY(counts->has_writes && !__libc_single_threaded &&
               counts->cells[index] % SHARING_SAMPLE_PERIOD == 0))
    sample_writes(address, counts);
  return true;
}

ALWAYS_INLINE uint64_t extent_of(const struct offset_run *run, uint64_t turn_bytes) {
  return (run->count - 1) * run->stride + turn_bytes;
}

// The run's offset is an address.
ALWAYS_INLINE bool add_run_quickly(struct chunk *chunk, uint64_t call, struct offset_run run) {
  struct position at;
  if (UNLIKELY(!chunk || !find_position(chunk, run.offset, &at)))
    return false;
  uintptr_t address = run.offset, table_entry = table_entry_for(address);
  run.offset = at.offset;
  run.block_bytes = at.block_bytes;
  struct offset_counts *counts = find_counts(own_counts_table, call, at.owner);
  if (UNLIKELY(!counts || !table_entry) ||
      !is_in_bounds(&at, extent_of(&run, counts->extent_bytes)) ||
      UNLIKELY(!add_run_to_counts(counts, &run)))
    return false;
  access_counters_add_at(table_entry, address, run.count * counts->part_count);
  return true;
}

static struct strided_accesses words_of(uintptr_t address, uint64_t bytes, uint64_t each_bytes,
                                        unsigned kinds) {
  return (struct strided_accesses){
      address, (bytes + each_bytes - 1) / each_bytes, each_bytes, each_bytes, bytes, kinds};
}

// The whole words and the rest are two calls' worth, so they are taken one after the other.
void detail_add_range(const uintptr_t *frame, const struct strided_accesses *accesses) {
  uintptr_t caller = frame[FRAME_RETURN_ADDRESS];
  struct strided_accesses left = *accesses;
  struct chunk *chunk = chunk_at(left.address);
  struct position at;
  if (LIKELY(chunk && find_position(chunk, left.address, &at) && is_in_bounds(&at, left.bytes))) {
    uint64_t words = left.bytes / RANGE_WORD_BYTES;
    if (words &&
        add_run_quickly(chunk, single_call(caller, RANGE_WORD_BYTES << ABI_KIND_BITS | left.kinds),
                        (struct offset_run){left.address, words, .stride = RANGE_WORD_BYTES}))
      left = words_of(left.address + words * RANGE_WORD_BYTES, left.bytes % RANGE_WORD_BYTES,
                      RANGE_WORD_BYTES, left.kinds);
    if (!left.bytes ||
        (left.bytes < RANGE_WORD_BYTES &&
         add_once_quickly(chunk_at(left.address),
                          single_call(caller, left.bytes << ABI_KIND_BITS | left.kinds),
                          left.address, false)))
      return;
  }
  checked_add(frame, left);
}

static struct strided_accesses one_access(uintptr_t address, uint64_t shape) {
  uint64_t bytes = shape >> ABI_KIND_BITS;
  return (struct strided_accesses){address, 1, 0, bytes, bytes, shape % (1 << ABI_KIND_BITS)};
}

NOINLINE static void add_one_slowly(uintptr_t address, uint64_t shape) {
  checked_add(__builtin_frame_address(0), one_access(address, shape));
  PREVENT_TAIL_CALL();
}

// One access. It has no frame of its own, since the slow path is a tail call.
EXPORT void __gpu_memprof_access(uintptr_t address, uint64_t shape) {
  struct chunk *chunk = chunk_at(address);
  uint64_t call = single_call((uintptr_t)__builtin_return_address(0), shape);
  if (chunk && UNLIKELY(!add_once_quickly(chunk, call, address, false))) __attribute__
    ((musttail)) return add_one_slowly(address, shape);
}

// The accesses that one instruction is about to make in a loop.
EXPORT void __gpu_memprof_loop(uintptr_t address, int64_t stride, uint64_t count, uint64_t shape) {
  uint64_t call = single_call((uintptr_t)__builtin_return_address(0), shape);
  struct offset_run run = upward_run(address, stride, count);
  if (!chunk_at(address) || LIKELY(add_run_quickly(chunk_at(run.offset), call, run)))
    return;
  checked_add_loop(__builtin_frame_address(0), one_access(address, shape), stride, count);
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
NOINLINE static bool add_group_slowly(const struct abi_group *group, uintptr_t address,
                                      int64_t stride, uint64_t count) {
  struct offset_run run = upward_run(address, stride, count);
  struct chunk *chunk = counted_chunk_at(run.offset);
  struct position at;
  if (!chunk || !find_position(chunk, run.offset, &at) || !at.owner ||
      !is_in_bounds(&at, extent_of(&run, group->extent_bytes)))
    return false;
  struct access_part parts[ABI_MOST_MEMBERS];
  struct call_parts call = {(uintptr_t)group, parts, parts_of(group, parts)};
  run.offset = at.offset;
  run.block_bytes = at.block_bytes;
  if (call.count) {
    counts_add_slowly(stats_at_index(at.owner)->context, at.owner, &call, &run);
    access_counters_add(address, count * call.count);
  }
  return call.count;
}

EXPORT bool __gpu_memprof_group(uintptr_t address, const struct abi_group *group) {
  struct chunk *chunk = chunk_at(address);
  if (!chunk)
    return !chunk_at(address + group->extent_bytes);
  return LIKELY(add_once_quickly(chunk, (uintptr_t)group, address, true)) ||
         add_group_slowly(group, address, 0, 1);
}

EXPORT bool __gpu_memprof_group_loop(uintptr_t address, int64_t stride, uint64_t count,
                                     const struct abi_group *group) {
  if (!chunk_at(address))
    return !chunk_at(address + group->extent_bytes);
  struct offset_run run = upward_run(address, stride, count);
  return LIKELY(add_run_quickly(chunk_at(run.offset), (uintptr_t)group, run)) ||
         add_group_slowly(group, address, stride, count);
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
  PREVENT_TAIL_CALL();
}
