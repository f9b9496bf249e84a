// The accesses of detail builds: traffic, heat, and those that miss their block.
#include "host/counting.h"

#include "core/block_registry.h"
#include "core/faults.h"
#include "host/seat.h"

NOINLINE static struct detail *add_detail(struct context *context) {
  static struct detail discarded;
  uint64_t mask = signals_block();
  struct seat *seat = seat_take();
  struct detail *detail = NULL;
  if (seat) {
    // A handler may be here while the code that it interrupted reads the old array, so that stays.
    struct array grown = {0}, *known = &seat->details;
    if (context->id >= known->count &&
        array_grow(&grown, sizeof(struct detail *), 2 * context->id + 1)) {
      for (size_t i = 0; i < known->count; i++)
        ((struct detail **)grown.items)[i] = ((struct detail **)known->items)[i];
      *known = grown;
    }
    if (context->id < known->count && (detail = internal_alloc(sizeof *detail))) {
      ((struct detail **)known->items)[context->id] = detail;
      detail->next = context->details;
      while (!atomic_compare_exchange_weak(&context->details, &detail->next, detail)) {
      }
    }
  }
  signals_restore(mask);
  if (!detail)
    WARN_ONCE("out of memory for detail: some host traffic is missing; raise `ulimit -v`");
  return detail ? detail : &discarded;
}

// NULL if this thread has none for the context yet.
ALWAYS_INLINE struct detail *known_detail(uint64_t context_id) {
  const struct seat *seat = own_seat;
  return LIKELY(seat && context_id < seat->details.count)
             ? ((struct detail **)seat->details.items)[context_id]
             : NULL;
}

ALWAYS_INLINE void add_traffic(struct detail *detail, uint64_t count, uint64_t bytes,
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

// The run must start inside the block. What goes past the block's end counts for its last bin.
ALWAYS_INLINE void add_to_detail(struct detail *detail, uint64_t offset, uint64_t block_bytes,
                                 const struct run *run) {
  add_traffic(detail, run->count, run->bytes, run->kinds);
  for (uint64_t left = run->count, count; left; left -= count, offset += count * run->stride) {
    uint64_t bin = min_u64(offset * PROF_HEAT_BINS / block_bytes, PROF_HEAT_BINS - 1);
    uint64_t bin_end = ((bin + 1) * block_bytes + PROF_HEAT_BINS - 1) / PROF_HEAT_BINS;
    bool stays = offset + (left - 1) * run->stride < bin_end || bin + 1 == PROF_HEAT_BINS;
    count = stays || !run->stride ? left : (bin_end - offset - 1) / run->stride + 1;
    counter_add(&detail->heat[bin], count);
  }
}

static void add_to_block(const struct live_block *block, const struct run *run) {
  struct detail *detail = known_detail(block->context->id);
  add_to_detail(detail ? detail : add_detail(block->context), run->address - block->address,
                block->bytes, run);
}

// Takes the accesses of a run that start inside the block.
static uint64_t add_part_to_block(const struct live_block *block, const void *data) {
  struct run run = *(const struct run *)data;
  uint64_t step = max_u64(run.stride, 1);
  uint64_t first = block->address > run.address ? (block->address - run.address - 1) / step + 1 : 0;
  uint64_t end = (block->address + block->bytes - run.address - 1) / step + 1;
  end = run.stride ? min_u64(end, run.count) : run.count;
  if (first >= end)
    return 0;
  run.address += first * run.stride;
  run.bytes = min_u64(run.bytes, end * run.each) - first * run.each;
  run.count = end - first;
  add_to_block(block, &run);
  return run.count;
}

static void report(const uintptr_t *frame, struct place place, struct run run) {
  struct tally *tally = slot_tally(place.slot);
  if (!tally || guard_is_held())
    return;
  struct prof_fault fault = {.kind = !(place.slot->flags & SLOT_LIVE) ? PROF_USE_AFTER_FREE
                                     : run.kinds & ABI_WRITE          ? PROF_INVALID_WRITE
                                                                      : PROF_INVALID_READ,
                             .count = 1,
                             .offset = run.address - place.address,
                             .access_bytes = run.bytes,
                             .block_bytes = place_bytes(place)};
  struct stack stack;
  unwind(&(struct site){"", frame}, &stack);
  fault_record(tally->context, fault, &stack, NULL);
}

// An address between two blocks is blamed on the nearer one.
static bool nearest_place(uintptr_t address, struct place *place) {
  const struct chunk *head = chunk_at(address)->head;
  if (!head)
    return false;
  if (!place_of(address, place))
    return address < head->first
               ? place_of(head->first, place)
               : head->used && place_of(head->first + (head->used - 1) * head->slot_bytes, place);
  uintptr_t end = place->address + place_bytes(*place), next = place->address + head->slot_bytes;
  struct place after;
  if (address >= end && next - address <= address - end && place_of(next, &after) &&
      after.slot != place->slot && after.slot->flags & SLOT_LIVE)
    *place = after;
  return true;
}

NOINLINE void detail_add_run(const uintptr_t *frame, struct run run) {
  const struct chunk *chunk = counted_chunk_at(run.address);
  struct place place;
  if (!chunk)
    return;
  if (nearest_place(run.address, &place)) {
    uint64_t offset = run.address - place.address, bytes = place_bytes(place);
    uint64_t extent = (run.count - 1) * (run.stride - run.each) + run.bytes;
    if (!(place.slot->flags & SLOT_LIVE) || offset >= bytes || extent > bytes - offset) {
      report(frame, place, run);
      return;
    }
    struct tally *tally = slot_tally(place.slot);
    if (tally)
      add_to_block(
          &(struct live_block){.context = tally->context, .address = place.address, .bytes = bytes},
          &run);
  }
  shadow_add_run(run);
  if (chunk->is_tracked)
    blocks_count_accesses(run.address, run.address + (run.count - 1) * run.stride + 1,
                          add_part_to_block, &run);
}

// Finds the live block with room for `extent` bytes at `address`, in the plain case: no pool is near,
// and this thread has counted for its context before.
ALWAYS_INLINE struct detail *find_plainly(uintptr_t address, uint64_t extent, uint64_t *offset,
                                          uint64_t *block_bytes) {
  struct place place;
  if (UNLIKELY(!place_of(address, &place) || !(place.slot->flags & SLOT_LIVE) ||
               !place.slot->tally_line || place.chunk->is_tracked ||
               place.chunk->generation != chunk_generation))
    return NULL;
  *offset = address - place.address;
  *block_bytes = place_bytes(place);
  if (UNLIKELY(*offset + extent > *block_bytes))
    return NULL;
  return known_detail(slot_tally(place.slot)->context_id);
}

NOINLINE static void add_one_slowly(const uintptr_t *frame, uintptr_t address, uint64_t shape) {
  uint64_t bytes = shape >> ABI_KIND_BITS;
  detail_add_run(frame, (struct run){address, 1, 0, bytes, bytes, shape % (1 << ABI_KIND_BITS)});
}

// One access of a detail build.
EXPORT void __gpu_memprof_access(uintptr_t address, uint64_t shape) {
  if (!chunk_at(address))
    return;
  uint64_t bytes = shape >> ABI_KIND_BITS, offset, block_bytes;
  uintptr_t word = shadow_word(address);
  struct detail *detail = find_plainly(address, bytes, &offset, &block_bytes);
  if (LIKELY(detail && word)) {
    add_traffic(detail, 1, bytes, shape);
    counter_add(&detail->heat[offset * PROF_HEAT_BINS / block_bytes], 1);
    shadow_add_at(word, address, 1);
    return;
  }
  add_one_slowly(__builtin_frame_address(0), address, shape);
  __asm__ volatile("");
}

// The accesses that one instruction is about to make in a loop.
EXPORT void __gpu_memprof_loop(uintptr_t address, int64_t stride, uint64_t count, uint64_t shape) {
  uint64_t bytes = shape >> ABI_KIND_BITS, step = stride < 0 ? -stride : stride, offset,
           block_bytes;
  uintptr_t low = stride < 0 ? address - (count - 1) * step : address,
            high = low + (count - 1) * step;
  if (!chunk_at(address))
    return;
  struct run run = {low, count, step, bytes, count * bytes, shape % (1 << ABI_KIND_BITS)};
  uintptr_t word = shadow_word(low);
  struct detail *detail = find_plainly(low, high - low + bytes, &offset, &block_bytes);
  if (LIKELY(detail && word && !(counting_modes & COUNTING_TRACKED))) {
    add_to_detail(detail, offset, block_bytes, &run);
    shadow_add_at(word, low, count);
    return;
  }
  struct live_block block;
  if (!in_heap_zones(address) ||
      (heap_find(low, &block) && high + bytes <= block.address + block.bytes))
    detail_add_run(__builtin_frame_address(0), run);
  else // Some are bad. The loop will fault where it leaves what is mapped.
    for (; count && page_is_readable(address); count--, address += stride)
      add_one_slowly(__builtin_frame_address(0), address, shape);
  __asm__ volatile("");
}
