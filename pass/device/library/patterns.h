// For detail builds: how the addresses of a wave's lanes lie to each other.
#pragma once

#include "table.h"

enum { BANKS = 32, BANK_BYTES = 4, WIDEST_SHARED_BYTES = 16 };

INLINE void add_metric(SLOT slot, uint64_t key, enum gpu_metric metric, uint64_t amount) {
  add_to_entry(slot, key | (uint64_t)metric << GPU_KEY_STRIPE, amount);
}

struct steps {
  uint64_t taken, ideal;
};

// The memory segments in which the lanes of `group` start their access, and the fewest that could
// hold as many bytes.
INLINE struct steps segment_steps(uint64_t lanes, uint64_t group, uint64_t address,
                                  uint64_t bytes) {
  uint32_t mine = address / GPU_MEMORY_SEGMENT_BYTES;
  uint64_t touched = 0;
  for (uint64_t left = group; left; touched++)
    left &= ~lanes_where(lanes, mine == lane_read(lanes, mine, first_lane(left)));
  uint64_t ideal = (__builtin_popcountll(group) * bytes - 1) / GPU_MEMORY_SEGMENT_BYTES + 1;
  return (struct steps){touched, ideal < touched ? ideal : touched};
}

// Shared memory serves as many neighbouring lanes at once as its banks have room for. That takes
// one pass for each different word that they want from the busiest bank.
INLINE struct steps bank_steps(uint64_t lanes, uint64_t group, uint64_t address, uint64_t bytes) {
  uint32_t at_once = bytes <= BANK_BYTES ? BANKS : bytes <= 2 * BANK_BYTES ? BANKS / 2 : BANKS / 4;
  uint32_t word = address / BANK_BYTES;
  struct steps steps = {0, 0};
  while (group && bytes <= WIDEST_SHARED_BYTES) {
    uint64_t served = group & ((1ull << at_once) - 1) << first_lane(group) / at_once * at_once;
    uint32_t words_in_my_bank = 0, passes = 1;
    for (uint64_t left = served; left;) {
      uint32_t other = lane_read(lanes, word, first_lane(left));
      words_in_my_bank += other % BANKS == word % BANKS;
      left &= ~lanes_where(lanes, word == other);
    }
    while (served & lanes_where(lanes, words_in_my_bank > passes))
      passes++;
    steps.taken += passes;
    steps.ideal++;
    group &= ~served;
  }
  return steps;
}

// `row` is that of each lane's buffer, or 0.
static NOINLINE void count_pattern(SLOT slot, uint64_t lanes, uint32_t row, uint64_t address,
                                   uint64_t site) {
  for (uint64_t waiting = lanes_where(lanes, row); waiting;) {
    uint32_t leader = first_lane(waiting);
    uint64_t group = lanes_where(lanes, row == lane_read(lanes, row, leader));
    uint64_t first = lane_read_64(lanes, address, leader), others = group & (group - 1);
    uint32_t neighbour = others ? first_lane(others) : leader;
    uint64_t second = lane_read_64(lanes, address, neighbour);
    struct steps steps = first >= GPU_SHARED_ADDRESSES
                             ? bank_steps(lanes, group, address, gpu_site_bytes(site))
                             : segment_steps(lanes, group, address, gpu_site_bytes(site));
    if (this_lane() == leader) {
      uint64_t key = key_of(row, site), stride = second < first ? first - second : second - first;
      add_metric(slot, key, GPU_STEPS, steps.taken);
      add_metric(slot, key, GPU_IDEAL_STEPS, steps.ideal);
      add_metric(slot, key, GPU_STRIDES, others != 0);
      add_metric(slot, key, GPU_STRIDE_BYTES, stride);
      add_metric(slot, key, GPU_STRIDE_SQUARES, stride * stride);
    }
    waiting &= ~group;
  }
}
