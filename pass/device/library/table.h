// Finds a buffer's counters from an address, on the device.
#pragma once

#include "abi/device_counters.h"
#include "wave.h"

// What the pass calls; Library.cpp adds the prefix too.
#define ENTRY(name) __gpu_memprof_##name
#define NOINLINE __attribute__((noinline))

extern READ_ONLY const struct gpu_channel __gpu_memprof_channel;

INLINE READ_ONLY const struct gpu_table *table(void) {
  return (READ_ONLY const struct gpu_table *)__gpu_memprof_channel.table;
}

INLINE GLOBAL char *counters(void) {
  return (GLOBAL char *)__gpu_memprof_channel.counters;
}

INLINE READ_ONLY const struct gpu_segment *segments(void) {
  return (READ_ONLY const struct gpu_segment *)(table() + 1);
}

// Takes as many steps for every address, so that lanes never part here.
INLINE uint32_t find_segment(uint64_t address) {
  uint32_t low = 0;
#pragma clang loop unroll(disable)
  for (uint32_t count = table()->segment_count; count > 1; count -= count / 2)
    low += segments()[low + count / 2].start <= address ? count / 2 : 0;
  return low;
}

INLINE uint32_t find_row(uint64_t address) {
  return segments()[find_segment(address)].row;
}

INLINE void add_to_row(uint32_t row, uint32_t cell, uint64_t amount) {
  if (!row || !amount)
    return;
  GLOBAL struct gpu_row *rows = (GLOBAL struct gpu_row *)(counters() + table()->rows_offset);
  uint32_t stripe = this_group() & table()->stripe_mask;
  atomic_add(&rows[stripe * table()->row_count + row].cells[cell], amount);
}

INLINE uint64_t steps_in(uint64_t bytes) {
  return (bytes + GPU_RANGE_STEP_BYTES - 1) / GPU_RANGE_STEP_BYTES;
}
