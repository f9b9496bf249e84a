// The accesses of detail builds: traffic, heat, and those that miss their block.
#include "host/ranges.h"

#include "blocks/registry.h"
#include "heap/thread_state.h"
#include "stats/faults.h"

// The block that one pointer last led to. Its next access likely goes there too, and then the addresses
// of the counters do not have to wait for a chain of loads.
struct recent {
  _Alignas(64) uintptr_t start;
  uint64_t bytes;
  const struct slot *slot;
  struct slot was; // While the slot is as it was, the block is the same.
  struct detail *detail;
  uint64_t *counter;
  uint64_t bin_scale; // offset * bin_scale >> BIN_SHIFT is the bin; exactly so up to 512 MiB.
};
enum { RECENT_COUNT = 512, BIN_SHIFT = 58 };
_Static_assert(PROF_HEAT_BINS == 1 << (63 - BIN_SHIFT), "the scale is 2^63 over the size");

NOINLINE static struct detail *add_detail(struct context *context) {
  static struct detail discarded;
  uint64_t mask = signals_block();
  struct seat *seat = seat_take();
  struct detail *detail = NULL;
  if (seat) {
    if (!seat->all_recents)
      seat->recents = seat->all_recents = internal_alloc(RECENT_COUNT * sizeof(struct recent));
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
ALWAYS_INLINE void add_heat(struct detail *detail, uint64_t offset, uint64_t block_bytes,
                            const struct run *run) {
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
  detail = detail ? detail : add_detail(block->context);
  add_traffic(detail, run->count, run->bytes, run->kinds);
  add_heat(detail, run->address - block->address, block->bytes, run);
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

NOINLINE static void add_run(const uintptr_t *frame, struct run run) {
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

// Only for the plain case: no pool is near, and this thread has counted for the context before.
ALWAYS_INLINE bool remember(struct recent *recent, uintptr_t address) {
  struct place place;
  uintptr_t word = shadow_word(address);
  if (!word || !place_of(address, &place) || !(place.slot->flags & SLOT_LIVE) ||
      !place.slot->tally_line || place.chunk->is_tracked ||
      place.chunk->generation != chunk_generation)
    return false;
  struct detail *detail = known_detail(slot_tally(place.slot)->context_id);
  uint64_t bytes = place_bytes(place);
  if (!detail || !bytes)
    return false;
  if (bytes != recent->bytes)
    recent->bin_scale = (UINT64_C(1) << 63) / bytes + 1;
  recent->start = place.address;
  recent->bytes = bytes;
  recent->slot = place.slot;
  recent->was = *place.slot;
  recent->detail = detail;
  recent->counter = counter_at(word, address);
  return true;
}

ALWAYS_INLINE bool covers(const struct recent *recent, uintptr_t address, uint64_t extent) {
  uint64_t offset = address - recent->start;
  return offset < recent->bytes && extent <= recent->bytes - offset;
}

ALWAYS_INLINE bool is_same_slot(const struct slot *a, const struct slot *b) {
  return __builtin_memcmp(a, b, sizeof *a / 2) == 0 &&
         __builtin_memcmp(&a->leak_state, &b->leak_state, sizeof *a / 2) == 0;
}

// Returns NULL unless a live block has all of the `extent` bytes; without `may_look`, unless that is
// the one remembered. Else call put_back when done.
ALWAYS_INLINE struct recent *take_recent(uint32_t key, uintptr_t address, uint64_t extent,
                                         bool may_look) {
  struct seat *seat = own_seat;
  struct recent *recent = LIKELY(seat) ? seat->recents : NULL;
  if (UNLIKELY(!recent))
    return NULL;
  // A signal handler finds none, and so changes none that is in use.
  seat->recents = NULL;
  atomic_signal_fence(memory_order_seq_cst);
  recent += key % RECENT_COUNT;
  if (LIKELY(covers(recent, address, extent) && !(counting_modes & COUNTING_TRACKED) &&
             is_same_slot(recent->slot, &recent->was)) ||
      (may_look && remember(recent, address) && covers(recent, address, extent)))
    return recent;
  seat->recents = seat->all_recents;
  return NULL;
}

ALWAYS_INLINE uint64_t bin_of(const struct recent *block, uintptr_t address) {
  return ((address - block->start) * block->bin_scale >> BIN_SHIFT) % PROF_HEAT_BINS;
}

ALWAYS_INLINE void put_back(void) {
  atomic_signal_fence(memory_order_seq_cst);
  own_seat->recents = own_seat->all_recents;
}

// Returns false if it is not the plain case.
ALWAYS_INLINE bool add_run_plainly(uint32_t key, const struct run *run) {
  uintptr_t last = run->address + (run->count - 1) * run->stride;
  const struct recent *block = take_recent(
      key, run->address, (run->count - 1) * (run->stride - run->each) + run->bytes, true);
  if (UNLIKELY(!block))
    return false;
  uint64_t bin = bin_of(block, run->address);
  add_traffic(block->detail, run->count, run->bytes, run->kinds);
  if (bin == bin_of(block, last))
    counter_add(&block->detail->heat[bin], run->count);
  else if (run->count <= PROF_HEAT_BINS)
    for (uintptr_t at = run->address; at <= last; at += run->stride)
      counter_add(&block->detail->heat[bin_of(block, at)], 1);
  else
    add_heat(block->detail, run->address - block->start, block->bytes, run);
  counter_add(block->counter, run->count);
  put_back();
  return true;
}

void detail_add_range(const uintptr_t *frame, const struct run *run) {
  if (!add_run_plainly(frame[1] / 4 + run->kinds, run))
    add_run(frame, *run);
}

NOINLINE static void add_loop_slowly(const uintptr_t *frame, uintptr_t first, int64_t stride,
                                     struct run run) {
  struct live_block block;
  if (!in_heap_zones(first) ||
      (heap_find(run.address, &block) &&
       run.address + (run.count - 1) * run.stride + run.each <= block.address + block.bytes)) {
    add_run(frame, run);
    return;
  }
  // Some are bad. The loop will fault where it leaves what is mapped.
  for (uint64_t left = run.count; left && page_is_readable(first); left--, first += stride)
    add_run(frame, (struct run){first, 1, 0, run.each, run.each, run.kinds});
}

ALWAYS_INLINE bool add_one_plainly(uintptr_t address, uint64_t shape, uint32_t key, bool may_look) {
  uint64_t bytes = shape >> ABI_KIND_BITS;
  const struct recent *block = take_recent(key, address, bytes, may_look);
  if (UNLIKELY(!block))
    return false;
  add_traffic(block->detail, 1, bytes, shape);
  counter_add(block->counter, 1);
  counter_add(&block->detail->heat[bin_of(block, address)], 1);
  put_back();
  return true;
}

NOINLINE static void add_one(uintptr_t address, uint64_t shape, uint32_t key) {
  if (LIKELY(add_one_plainly(address, shape, key, true)))
    return;
  uint64_t bytes = shape >> ABI_KIND_BITS;
  add_run(__builtin_frame_address(0),
          (struct run){address, 1, 0, bytes, bytes, shape % (1 << ABI_KIND_BITS)});
  __asm__ volatile("");
}

// One access of a detail build. It needs no frame, and jumps on if it has more to do.
EXPORT void __gpu_memprof_access(uintptr_t address, uint64_t shape, uint32_t key) {
  if (!add_one_plainly(address, shape, key, false) && chunk_at(address))
    add_one(address, shape, key);
}

// The accesses that one instruction is about to make in a loop.
EXPORT void __gpu_memprof_loop(uintptr_t address, int64_t stride, uint64_t count, uint64_t shape,
                               uint32_t key) {
  if (!chunk_at(address))
    return;
  uint64_t bytes = shape >> ABI_KIND_BITS, step = stride < 0 ? -stride : stride;
  struct run run = {stride < 0 ? address - (count - 1) * step : address,
                    count,
                    step,
                    bytes,
                    count * bytes,
                    shape % (1 << ABI_KIND_BITS)};
  if (LIKELY(add_run_plainly(key, &run)))
    return;
  add_loop_slowly(__builtin_frame_address(0), address, stride,
                  (struct run){run.address, count, step, bytes, run.bytes, run.kinds});
  __asm__ volatile("");
}
