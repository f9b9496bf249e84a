// The access counters. abi/host_counters.h says how instrumented code finds them.
#pragma once

#include "heap/chunk.h"

enum { ENTRY_SHIFT_MASK = 63, COARSEST_GRANULE_BITS = ABI_CHUNK_BITS - 3 };

// ABI_COUNTS and ABI_DETAIL for the kinds of instrumented code that have been loaded, and
// COUNTING_TRACKED once some chunk has tracked blocks.
enum { COUNTING_TRACKED = 4 };
extern _Atomic unsigned counting_modes;

ALWAYS_INLINE bool has_instrumented_code(void) {
  return atomic_load_explicit(&counting_modes, memory_order_relaxed) & (ABI_COUNTS | ABI_DETAIL);
}

enum { FINEST_TRACKED_BITS = 6 };

// Makes counters fine enough to tell this range from what is around it. Returns the log2 of the
// bytes that share a counter, or 0 if the range cannot be counted.
unsigned access_counters_track(uintptr_t address, uint64_t bytes);

// The accesses so far to a tracked range. Only the difference between two calls means anything.
uint64_t access_counters_read(uintptr_t address, uint64_t bytes, unsigned granule_bits);

extern EXPORT THREAD_LOCAL uintptr_t *__gpu_memprof_table;

// Gives this thread's table an entry for `address`.
void access_counters_attach(uintptr_t address);

// Whether some accesses went uncounted for want of memory.
bool access_counters_are_lossy(void);

// For a child, once its chunks and thread states are reset.
void access_counters_empty_own_table(void);

ALWAYS_INLINE uintptr_t table_entry_for(uintptr_t address) {
  return __gpu_memprof_table[(address >> ABI_CHUNK_BITS) % CHUNK_COUNT];
}

ALWAYS_INLINE uint64_t *counter_at(uintptr_t table_entry, uintptr_t address) {
  return (uint64_t *)(table_entry & ~ENTRY_SHIFT_MASK) +
         (address >> (table_entry & ENTRY_SHIFT_MASK));
}

ALWAYS_INLINE void access_counters_add_at(uintptr_t table_entry, uintptr_t address,
                                          uint64_t count) {
  counter_add(counter_at(table_entry, address), count);
}

// `address` must be in a counted chunk.
ALWAYS_INLINE void access_counters_add(uintptr_t address, uint64_t count) {
  uintptr_t table_entry = table_entry_for(address);
  while (UNLIKELY(!table_entry)) {
    access_counters_attach(address);
    table_entry = table_entry_for(address);
  }
  access_counters_add_at(table_entry, address, count);
}

// Sums [start, end) of one chunk over all counters that are at least as fine as `granule_bits`.
// With `clear` it also zeroes them; for a large block only those in use, so that the rest cost no
// memory.
ALWAYS_INLINE uint64_t sum_over_threads(const struct chunk *chunk, uintptr_t start, uintptr_t end,
                                        unsigned granule_bits, bool clear) {
  uint64_t sum = 0;
  for (const struct thread_counters *counters =
           atomic_load_explicit(&chunk->thread_counters, memory_order_acquire);
       counters; counters = counters->next) {
    if (counters->granule_bits > granule_bits)
      continue;
    volatile uint64_t *counter = (uint64_t *)counters->origin + (start >> counters->granule_bits);
    const uint64_t *last = (uint64_t *)counters->origin + ((end - 1) >> counters->granule_bits);
    // Where the memory is in use anyway, a store is cheaper than a branch that cannot be predicted.
    bool is_cheap = end - start <= PAGE_BYTES && !counters->next;
    do {
      uint64_t count = *counter;
      sum += count;
      if (clear && (is_cheap || count))
        *counter = 0;
    } while (counter++ != last);
  }
  return sum;
}

// The same for a range that may cross chunks.
uint64_t access_counters_sum(uintptr_t start, uintptr_t end, unsigned granule_bits, bool clear);

// For a block in a size class.
ALWAYS_INLINE uint64_t class_block_accesses(struct heap_block block, bool clear) {
  return sum_over_threads(block.chunk, block.address, block.address + block.chunk->slot_bytes,
                          ABI_CHUNK_BITS, clear);
}

ALWAYS_INLINE uint64_t heap_block_accesses(struct heap_block block, bool clear) {
  return LIKELY(block.chunk->reciprocal)
             ? class_block_accesses(block, clear)
             : access_counters_sum(block.address, block.address + block.chunk->slot_bytes,
                                   ABI_CHUNK_BITS, clear);
}
