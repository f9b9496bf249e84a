// The device code of -fgpu-memprof-detail: bad accesses, heat maps and coalescing.
#pragma once

#include "table.h"

enum {
  ALLOCATION_ALIGNMENT = 256, // No other memory starts before the next multiple of this.
  NEAR_BYTES = 4096,
};

INLINE READ_ONLY const struct gpu_extent *extent_of(uint32_t row) {
  READ_ONLY const char *extents = (READ_ONLY const char *)table() + table()->extents_offset;
  return (READ_ONLY const struct gpu_extent *)extents + row;
}

INLINE GLOBAL struct gpu_detail *detail_of(uint32_t row) {
  return (GLOBAL struct gpu_detail *)(counters() + table()->details_offset) + row;
}

INLINE uint64_t allocation_end(uint32_t row) {
  return extent_of(row)->outer_start + extent_of(row)->outer_bytes;
}

// The row whose buffer this access misuses, or 0. Memory in no buffer may be a variable, a stack or
// the host's, so an address there is wrong only if something ties it to a buffer.
INLINE uint32_t misused_row(uint32_t segment, uint64_t base, uint64_t address, uint64_t bytes) {
  uint32_t row = segments()[segment].row;
  if (row && (extent_of(row)->is_freed || address + bytes > allocation_end(row)))
    return row;
  if (row && base - extent_of(row)->outer_start <= extent_of(row)->outer_bytes)
    return 0;

  uint32_t base_row = find_row(base);
  if (row) {
    // An overrun into a neighbour, unlike a base that was moved off its buffer for 1-based indexes.
    bool from_start = base_row && base == extent_of(base_row)->outer_start;
    return from_start && address - allocation_end(base_row) < NEAR_BYTES ? base_row : 0;
  }
  if (base_row && !extent_of(base_row)->is_freed)
    return base_row;
  uint32_t before = segment ? segments()[segment - 1].row : 0;
  if (!before || extent_of(before)->is_freed ||
      extent_of(before)->outer_start % ALLOCATION_ALIGNMENT)
    return 0;
  return address / ALLOCATION_ALIGNMENT == (allocation_end(before) - 1) / ALLOCATION_ALIGNMENT
             ? before
             : 0;
}

static NOINLINE void record_fault(uint32_t row, uint32_t kind, uint64_t address, uint64_t bytes,
                                  GLOBAL const char *source_location) {
  GLOBAL struct gpu_fault *faults =
      (GLOBAL struct gpu_fault *)(counters() + table()->faults_offset);
  uint64_t key = gpu_address_hash(gpu_address_hash((uint64_t)source_location) +
                                  (uint64_t)row * GPU_ACCESS_KINDS + kind) |
                 1;
  for (GLOBAL struct gpu_fault *fault = faults; fault < faults + GPU_MAX_FAULTS; fault++) {
    uint64_t owner = 0;
    if (__scoped_atomic_compare_exchange_n(&fault->key, &owner, key, false, __ATOMIC_RELAXED,
                                           __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE)) {
      fault->row = row;
      fault->kind = kind;
      fault->address = address;
      fault->bytes = bytes;
      fault->is_after_free = extent_of(row)->is_freed;
      for (uint32_t i = 0; i < GPU_LOCATION_BYTES - 1 && source_location[i]; i++)
        fault->source_location[i] = source_location[i];
    } else if (owner != key) {
      continue;
    }
    atomic_add(&fault->count, 1);
    return;
  }
}

// Returns the row that the access counted for, or 0.
static NOINLINE uint32_t check_and_count(uint64_t base, uint64_t address, uint64_t bytes,
                                         uint32_t cell, uint64_t amount,
                                         GLOBAL const char *source_location) {
  uint32_t kind = cell / GPU_CELLS_PER_KIND;
  uint32_t segment = find_segment(address);
  uint32_t misused = misused_row(segment, base, address, bytes);
  if (misused)
    record_fault(misused, kind, address, bytes, source_location);
  uint32_t row = misused ? 0 : segments()[segment].row;
  if (!row)
    return 0;

  add_to_row(row, cell, amount);
  add_to_row(row, kind * GPU_CELLS_PER_KIND + GPU_EXTRA_BYTES,
             bytes - (amount << cell % GPU_CELLS_PER_KIND));
  uint64_t bin = (address - extent_of(row)->start) * GPU_HEAT_BINS / extent_of(row)->bytes;
  atomic_add(&detail_of(row)->heat[bin], amount);
  if (kind == GPU_WRITE)
    atomic_add(&detail_of(row)->write_hash_sum,
               gpu_address_hash(address + bytes) - gpu_address_hash(address));
  return row;
}

// For each buffer, the memory segments in which lanes start this access, and the fewest that could
// hold as many bytes.
INLINE void count_segments(uint64_t lanes, uint32_t row, uint64_t address, uint64_t bytes) {
  uint32_t my_segment = address / GPU_MEMORY_SEGMENT_BYTES;
  for (uint64_t waiting = lanes_where(lanes, row); waiting;) {
    uint32_t leader = first_lane(waiting);
    uint64_t group = lanes_where(lanes, row == lane_read(lanes, row, leader));
    uint64_t touched = 0;
    for (uint64_t left = group; left; touched++)
      left &= ~lanes_where(lanes, my_segment == lane_read(lanes, my_segment, first_lane(left)));
    uint64_t ideal = (__builtin_popcountll(group) * bytes - 1) / GPU_MEMORY_SEGMENT_BYTES + 1;
    if (this_lane() == leader) {
      atomic_add(&detail_of(row)->segments, touched);
      atomic_add(&detail_of(row)->ideal_segments, ideal < touched ? ideal : touched);
    }
    waiting &= ~group;
  }
}

NOINLINE void ENTRY(detail_add)(uint64_t base, uint64_t address, uint64_t bytes, uint32_t cell,
                                uint64_t amount, GLOBAL const char *source_location) {
  if (!table())
    return;
  uint64_t lanes = lanes_now();
  uint32_t row = amount ? check_and_count(base, address, bytes, cell, amount, source_location) : 0;
  count_segments(lanes, row, address, bytes);
}

NOINLINE void ENTRY(detail_range_add)(uint64_t base, uint64_t address, uint64_t bytes,
                                      uint32_t kind, GLOBAL const char *source_location) {
  for (uint64_t done = 0; table() && done < bytes; done += GPU_RANGE_STEP_BYTES) {
    uint64_t step = bytes - done < GPU_RANGE_STEP_BYTES ? bytes - done : GPU_RANGE_STEP_BYTES;
    check_and_count(base, address + done, step, kind * GPU_CELLS_PER_KIND, 1, source_location);
  }
}
