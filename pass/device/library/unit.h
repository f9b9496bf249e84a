// Counting on the CPU device. A compute unit runs one wave at a time, so it can add to memory of
// its own with no atomic. All lanes are in step and work out the same sum, so it is stored just once.
#pragma once

#include "blocks.h"

#ifndef __NVPTX__

uint32_t __cpu_device_unit(void);

GLOBAL uint64_t *ENTRY(word_of_unit)(SLOT slot, uint32_t word_stride) {
  return first_row(slot) + (uint64_t)__cpu_device_unit() * word_stride;
}

void ENTRY(unit_count_block)(GLOBAL uint64_t *words, uint32_t index) {
  words[index] += __builtin_popcountll(lanes_now());
}

void ENTRY(unit_set_word)(GLOBAL uint64_t *words, uint32_t index, uint64_t address) {
  uint64_t lanes = lanes_now();
  words[index] = lane_read_64(lanes, address, first_lane(lanes));
}

INLINE bool line_holds(GLOBAL const struct gpu_unit_line *line, uint64_t address) {
  return address - line->start < line->bytes;
}

// Other waves may run at the end of any loop's turn, and change the line. So no loop comes between
// reading it and refilling it, with a count of 1 for the access at `address`.
static NOINLINE void fill_line(SLOT slot, GLOBAL struct gpu_unit_line *line, uint64_t address,
                               uint64_t site) {
  struct segment segment = find_segment(slot, address);
  struct gpu_entry old = line->entry;
  line->start = segment.start;
  line->bytes = segment.end - segment.start;
  line->entry.key = key_of(segment.number, site);
  line->entry.count = 1;
  if (this_lane() == first_lane(lanes_now()))
    add_to_entry(slot, old.key, old.count);
}

// A turn or two for each segment that lanes touch.
NOINLINE void ENTRY(unit_add)(SLOT slot, uint64_t address, uint64_t site, bool happens) {
  uint32_t mask = header(slot)->line_mask;
  GLOBAL struct gpu_unit_line *line = part_of(slot, header(slot)->lines_offset);
  line += __cpu_device_unit() * (mask + 1) + (site >> GPU_KEY_NUMBER & mask);
  uint64_t lanes = lanes_now(), pending = lanes_where(lanes, happens);
  while (pending) {
    uint32_t leader = first_lane(pending);
    uint64_t first = lane_read_64(lanes, address, leader);
    if (!line_holds(line, first) || gpu_key_bits(line->entry.key, 0, GPU_KEY_STRIPE) != site) {
      fill_line(slot, line, first, site);
      pending &= pending - 1;
      continue;
    }
    uint64_t served = pending & lanes_where(lanes, line_holds(line, address));
    line->entry.count += __builtin_popcountll(served);
    pending &= ~served;
  }
}

#endif
