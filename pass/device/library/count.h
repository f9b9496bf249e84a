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
  uint32_t user = first_lane(users);
  uint64_t high = lane_read(lanes, address >> 32, user);
  return find_row(high << 32 | lane_read(lanes, address, user));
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

// The last segment that some untraced pointers hit, and what it is owed. It lives in registers.
struct last_hit {
  uint64_t owed;
  uint32_t segment;
};

static NOINLINE uint32_t change_segment(uint32_t old, uint32_t cell, uint64_t owed,
                                        uint64_t address) {
  add_to_row(segments()[old].row, cell, owed);
  return find_segment(address);
}

void ENTRY(cached_add)(struct last_hit *hit, uint64_t address, uint32_t cell, uint64_t amount) {
  if (!table())
    return;
  READ_ONLY const struct gpu_segment *segment = &segments()[hit->segment];
  if (__builtin_expect(address < segment[0].start || address >= segment[1].start, 0))
    *hit = (struct last_hit){0, change_segment(hit->segment, cell, hit->owed, address)};
  hit->owed += amount;
}

// One atomic for each segment that some lane owes.
static NOINLINE void pay_segments(uint32_t segment, uint32_t cell, uint64_t owed) {
  uint64_t lanes = lanes_now();
  for (uint64_t debtors; (debtors = lanes_where(lanes, owed));) {
    uint32_t payer = first_lane(debtors);
    bool same = segment == lane_read(lanes, segment, payer);
    uint64_t sum = lanes_sum(lanes, same ? owed : 0);
    if (this_lane() == payer)
      add_to_row(segments()[segment].row, cell, sum);
    owed = same ? 0 : owed;
  }
}

void ENTRY(cached_flush)(struct last_hit *hit, uint32_t cell) {
  pay_segments(hit->segment, cell, hit->owed);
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

#ifndef __NVPTX__

// Where a compute unit runs one work-item at a time, as on the CPU device, it can add to lines of
// its own with no atomic, and no lane has to wait for another.
uint32_t __cpu_device_unit(void);

static NOINLINE GLOBAL struct gpu_unit_line *fill_line(GLOBAL struct gpu_unit_line *lines,
                                                       uint32_t slot, uint64_t address) {
  GLOBAL struct gpu_unit_line *line = &lines[slot];
  for (uint32_t i = 0; i < GPU_LINES_PER_UNIT; i++) {
    if (address - lines[i].start < lines[i].bytes)
      return &lines[i];
    if (line->bytes && !lines[i].bytes)
      line = &lines[i];
  }
#pragma clang loop unroll(disable)
  for (uint32_t cell = 0; cell < GPU_CELLS; cell++) {
    add_to_row(line->row, cell, line->counts.cells[cell]);
    line->counts.cells[cell] = 0;
  }
  READ_ONLY const struct gpu_segment *segment = &segments()[find_segment(address)];
  line->start = segment[0].start;
  line->bytes = segment[1].start - segment[0].start;
  line->row = segment->row;
  return line;
}

// This unit's lines, or 0 if nothing is being counted.
uint64_t ENTRY(unit_lines)(void) {
  uint64_t unit_bytes = GPU_LINES_PER_UNIT * sizeof(struct gpu_unit_line);
  uint64_t offset = sizeof(struct gpu_counters) + __cpu_device_unit() * unit_bytes;
  return counters() ? (uint64_t)counters() + offset : 0;
}

void ENTRY(unit_add)(uint64_t unit_lines, uint32_t slot, uint64_t address, uint32_t cell,
                     uint64_t amount) {
  if (__builtin_expect(!unit_lines || !amount, 0))
    return;
  GLOBAL struct gpu_unit_line *lines = (GLOBAL struct gpu_unit_line *)unit_lines;
  GLOBAL struct gpu_unit_line *line = &lines[slot];
  if (__builtin_expect(address - line->start >= line->bytes, 0))
    line = fill_line(lines, slot, address);
  line->counts.cells[cell] += amount;
}

#endif
