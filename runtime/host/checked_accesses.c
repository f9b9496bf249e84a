// The slow path of detail builds: any accesses, also those that miss their block or go to a pool.
#include "host/checked_accesses.h"

#include "base/os.h"
#include "blocks/registry.h"
#include "host/offset_counts.h"
#include "stats/faults.h"

// Accesses, with the frame of the call into the runtime that tells of them.
struct site_accesses {
  const uintptr_t *frame;
  struct strided_accesses accesses;
};

static void add_even_run(const struct live_block *live, uint64_t owner, struct access_part part,
                         const struct offset_run *run) {
  uint64_t call = single_call(part.return_address, part.bytes << ABI_KIND_BITS | part.kinds);
  if (run->count)
    counts_add_slowly(live->context, owner, &(struct call_parts){call, &part, 1}, run);
}

// The last access of a range may be shorter than the others, and then has a shape of its own.
static void add_to_block(const struct live_block *live, uint64_t owner,
                         const struct site_accesses *from) {
  const struct strided_accesses *accesses = &from->accesses;
  struct access_part part = {from->frame[FRAME_RETURN_ADDRESS], .bytes = accesses->each,
                             .kinds = accesses->kinds};
  uint64_t rest_bytes = accesses->bytes - (accesses->count - 1) * accesses->each;
  struct offset_run run = {accesses->address - live->address,
                           accesses->count - (rest_bytes != accesses->each), accesses->stride,
                           live->bytes};
  add_even_run(live, owner, part, &run);
  run.offset += run.count * run.stride;
  run.count = accesses->count - run.count;
  part.bytes = rest_bytes;
  add_even_run(live, owner, part, &run);
}

// Adds those of the strided accesses in `data` that start inside the block, and returns how many.
static uint64_t add_part_to_block(const struct live_block *live, const void *data) {
  const struct site_accesses *from = data;
  struct strided_accesses accesses = from->accesses;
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
  add_to_block(live, (uintptr_t)live->context, &(struct site_accesses){from->frame, accesses});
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

// An address between two blocks is blamed on the nearer one. A free slot that the program never had
// is no block.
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
  bool is_unused = !(block->header->flags & HEADER_LIVE) && !header_stats(block->header);
  if ((is_unused || (address >= end && next - address <= address - end)) &&
      heap_block_at(next, &after) && after.header != block->header &&
      after.header->flags & HEADER_LIVE)
    *block = after;
  return true;
}

void checked_add(const uintptr_t *frame, struct strided_accesses accesses) {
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
          block.header->stats_index, &(struct site_accesses){frame, accesses});
  }
  count_strided_accesses(accesses);
  if (chunk->is_tracked)
    blocks_count_accesses(accesses.address,
                          accesses.address + (accesses.count - 1) * accesses.stride + 1,
                          add_part_to_block, &(struct site_accesses){frame, accesses});
}

void checked_add_loop(const uintptr_t *frame, struct strided_accesses each_turn, int64_t stride,
                      uint64_t turns) {
  struct offset_run run = upward_run(each_turn.address, stride, turns);
  struct live_block live;
  bool stays =
      !in_heap_zones(each_turn.address) ||
      (heap_find(run.offset, &live) &&
       run.offset + (turns - 1) * run.stride + each_turn.bytes <= live.address + live.bytes);
  if (stays && each_turn.count == 1) {
    checked_add(frame, (struct strided_accesses){run.offset, turns, run.stride, each_turn.bytes,
                                                 turns * each_turn.bytes, each_turn.kinds});
    return;
  }
  // Each turn is checked. The program will fault at the first unmapped page.
  for (; turns && (stays || page_is_readable(each_turn.address)); turns--) {
    checked_add(frame, each_turn);
    each_turn.address += stride;
  }
}
