// Counts the accesses whose buffer has to be looked up.
#pragma once

#include "table.h"

// Each lane's amount, with one atomic for each segment that lanes have an amount for.
NOINLINE void ENTRY(wave_add)(SLOT slot, uint64_t address, uint64_t site, uint64_t amount) {
  uint64_t lanes = lanes_now();
  for (uint64_t pending = lanes_where(lanes, amount); pending;
       pending = lanes_where(lanes, amount)) {
    uint32_t leader = first_lane(pending);
    struct segment segment = find_segment(slot, lane_read_64(lanes, address, leader));
    // No segment holds the very last address, so the leader is not asked.
    bool is_served = (address >= segment.start && address < segment.end) || this_lane() == leader;
    uint64_t sum = lanes_sum(lanes, is_served ? amount : 0);
    if (this_lane() == leader)
      add_to_entry(slot, key_of(segment.number, site), sum);
    amount = is_served ? 0 : amount;
  }
}

// For a site in a loop: a window of the segment that it last hit, and the count that has yet to be
// added there. It lives in registers.
struct last_hit {
  uint64_t pending, start;
  uint32_t bytes;
};

static NOINLINE struct last_hit change_segment(SLOT slot, struct last_hit old, uint64_t site,
                                               uint64_t address) {
  enum { REACH_BYTES = 1 << 30 };
  if (old.pending)
    add_to_entry(slot, key_of(find_segment(slot, old.start).number, site), old.pending);
  struct segment segment = find_segment(slot, address);
  uint64_t before = __builtin_elementwise_min(address - segment.start, (uint64_t)REACH_BYTES);
  uint64_t after = __builtin_elementwise_min(segment.end - address, (uint64_t)REACH_BYTES);
  return (struct last_hit){0, address - before, before + after};
}

void ENTRY(cached_add)(SLOT slot, struct last_hit *hit, uint64_t address, uint64_t site,
                       uint64_t amount) {
  if (__builtin_expect(address - hit->start >= hit->bytes, 0))
    *hit = change_segment(slot, *hit, site, address);
  hit->pending += amount;
}

void ENTRY(cached_flush)(SLOT slot, struct last_hit *hit, uint64_t site) {
  ENTRY(wave_add)(slot, hit->start, site, hit->pending);
  hit->pending = 0;
}

// The oracle.
NOINLINE void ENTRY(naive_add)(SLOT slot, uint64_t address, uint64_t site, uint64_t amount) {
  add_to_entry(slot, key_of(find_segment(slot, address).number, site), amount);
}

// A long memcpy or memset, whose `site` has neither accesses nor bytes. Each step counts for the
// buffer that it starts in.
NOINLINE void ENTRY(range_add)(SLOT slot, uint64_t address, uint64_t site, uint64_t bytes) {
  while (bytes) {
    struct segment segment = find_segment(slot, address);
    uint64_t steps = steps_in(__builtin_elementwise_min(segment.end - address, bytes));
    uint64_t part = __builtin_elementwise_min(steps * GPU_RANGE_STEP_BYTES, bytes);
    add_to_entry(slot, key_of(segment.number, site | 1 << GPU_KEY_ACCESSES), steps);
    add_to_entry(slot, key_of(segment.number, site | 1 << GPU_KEY_BYTES), part);
    address += part;
    bytes -= part;
  }
}

void ENTRY(opaque_access)(SLOT slot) {
  slot->has_opaque_access = 1;
}
