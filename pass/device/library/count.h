// The device code that counts accesses by buffer. A `cell` is an index into a gpu_row.
#pragma once

#include "table.h"

// The row of a base pointer that all lanes share. `address` is one that this lane accessed through
// it, or 0: the base itself may lie outside the buffer.
uint32_t ENTRY(base_row)(uint64_t address) {
  uint64_t lanes = lanes_now();
  uint64_t users = lanes_where(lanes, address);
  if (!users || !table())
    return 0;
  return find_row(lane_read_64(lanes, address, first_lane(users)));
}

// Each lane's amount, in one atomic. It does not rely on lanes being the ones that found the row,
// as NVIDIA does not promise that.
void ENTRY(base_add)(uint32_t row, uint32_t cell, uint64_t amount) {
  uint64_t lanes = lanes_now();
  uint64_t users = lanes_where(lanes, amount);
  uint64_t sum = lanes_sum(lanes, amount);
  if (users && this_lane() == first_lane(users))
    add_to_row(row, cell, sum);
}

// The last segment that some untraced pointers hit, and the count that has yet to be added to its
// row. It lives in registers.
struct last_hit {
  uint64_t pending;
  uint32_t segment;
};

static NOINLINE uint32_t change_segment(uint32_t old, uint32_t cell, uint64_t pending,
                                        uint64_t address) {
  add_to_row(segments()[old].row, cell, pending);
  return find_segment(address);
}

void ENTRY(cached_add)(struct last_hit *hit, uint64_t address, uint32_t cell, uint64_t amount) {
  if (!table())
    return;
  READ_ONLY const struct gpu_segment *segment = &segments()[hit->segment];
  if (__builtin_expect(address < segment[0].start || address >= segment[1].start, 0))
    *hit = (struct last_hit){0, change_segment(hit->segment, cell, hit->pending, address)};
  hit->pending += amount;
}

// One atomic for each segment for which some lane has a count.
static NOINLINE void flush_segments(uint32_t segment, uint32_t cell, uint64_t pending) {
  uint64_t lanes = lanes_now();
  for (;;) {
    uint64_t lanes_pending = lanes_where(lanes, pending);
    if (!lanes_pending)
      return;
    uint32_t leader = first_lane(lanes_pending);
    bool same = segment == lane_read(lanes, segment, leader);
    uint64_t sum = lanes_sum(lanes, same ? pending : 0);
    if (this_lane() == leader)
      add_to_row(segments()[segment].row, cell, sum);
    pending = same ? 0 : pending;
  }
}

void ENTRY(cached_flush)(struct last_hit *hit, uint32_t cell) {
  flush_segments(hit->segment, cell, hit->pending);
}

// The oracle.
NOINLINE void ENTRY(naive_add)(uint64_t address, uint32_t cell, uint64_t amount) {
  if (table())
    add_to_row(find_row(address), cell, amount);
}

// A long memcpy or memset. Each step counts for the buffer that it starts in.
NOINLINE void ENTRY(range_add)(uint64_t address, uint64_t bytes, uint32_t kind) {
  while (table() && bytes) {
    READ_ONLY const struct gpu_segment *segment = &segments()[find_segment(address)];
    uint64_t room = segment[1].start - address;
    uint64_t steps = steps_in(room < bytes ? room : bytes);
    uint64_t part = steps * GPU_RANGE_STEP_BYTES < bytes ? steps * GPU_RANGE_STEP_BYTES : bytes;
    add_to_row(segment->row, kind * GPU_CELLS_PER_KIND, steps);
    add_to_row(segment->row, kind * GPU_CELLS_PER_KIND + GPU_EXTRA_BYTES, part - steps);
    address += part;
    bytes -= part;
  }
}

void ENTRY(opaque_access)(void) {
  if (counters())
    ((GLOBAL struct gpu_counters *)counters())->has_opaque_access = 1;
}
