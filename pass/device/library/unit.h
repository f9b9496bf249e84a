// Counting on the CPU device. A compute unit runs one wave at a time, so it can add to lines of its
// own with no atomic. All lanes are in step and work out the same sum, so it is stored just once.
#pragma once

#include "table.h"

#ifndef __NVPTX__

uint32_t __cpu_device_unit(void);

INLINE GLOBAL struct gpu_unit_line *lines_of_unit(void) {
  GLOBAL struct gpu_unit_line *all =
      (GLOBAL struct gpu_unit_line *)(counters() + sizeof(struct gpu_counters));
  return all + __cpu_device_unit() * GPU_LINES_PER_UNIT;
}

INLINE bool line_holds(GLOBAL const struct gpu_unit_line *line, uint64_t address) {
  return address - line->start < line->bytes;
}

static NOINLINE void empty_line(GLOBAL struct gpu_unit_line *line) {
#pragma clang loop unroll(disable)
  for (uint32_t cell = 0; cell < GPU_CELLS; cell++) {
    add_to_row(line->row, cell, line->counts.cells[cell]);
    line->counts.cells[cell] = 0;
  }
}

// Takes the line that has the address, or else an empty one, or else the one in `slot`.
static NOINLINE GLOBAL struct gpu_unit_line *fill_line(uint32_t slot, uint64_t address) {
  GLOBAL struct gpu_unit_line *lines = lines_of_unit(), *line = &lines[slot];
#pragma clang loop unroll(disable)
  for (uint32_t i = 0; i < GPU_LINES_PER_UNIT; i++) {
    if (line_holds(&lines[i], address))
      return &lines[i];
    if (line->bytes && !lines[i].bytes)
      line = &lines[i];
  }
  if (this_lane() == first_lane(lanes_now()))
    empty_line(line);
  READ_ONLY const struct gpu_segment *segment = &segments()[find_segment(address)];
  line->start = segment[0].start;
  line->bytes = segment[1].start - segment[0].start;
  line->row = segment->row;
  return line;
}

INLINE GLOBAL struct gpu_unit_line *line_for(uint32_t slot, uint64_t address) {
  GLOBAL struct gpu_unit_line *line = &lines_of_unit()[slot];
  return __builtin_expect(line_holds(line, address), 1) ? line : fill_line(slot, address);
}

// For a base pointer that all lanes share, so that all their addresses are in one buffer.
void ENTRY(unit_base_add)(uint32_t slot, uint64_t address, uint32_t cell, uint64_t amount) {
  uint64_t lanes = lanes_now();
  uint64_t first = lane_read_64(lanes, address, first_lane(lanes));
  if (counters())
    line_for(slot, first)->counts.cells[cell] += amount * __builtin_popcountll(lanes);
}

// One turn for each buffer that lanes touch.
NOINLINE void ENTRY(unit_add)(uint32_t slot, uint64_t address, uint32_t cell, uint64_t amount,
                              bool happens) {
  uint64_t lanes = lanes_now();
  uint64_t pending = counters() ? lanes_where(lanes, happens) : 0;
  while (pending) {
    uint32_t leader = first_lane(pending);
    GLOBAL struct gpu_unit_line *line = line_for(slot, lane_read_64(lanes, address, leader));
    // No line holds the very last address, so the leader is not asked.
    uint64_t served = (pending & lanes_where(lanes, line_holds(line, address))) | 1ull << leader;
    line->counts.cells[cell] += amount * __builtin_popcountll(served);
    pending &= ~served;
  }
}

#endif
