// The access counters. abi.h says how instrumented code finds them.
#pragma once

#include "heap/chunk.h"

enum { WORD_FLAGS = 63, COARSEST_GRANULE_BITS = ABI_CHUNK_BITS - 3 };

extern EXPORT THREAD_LOCAL uintptr_t *__gpu_memprof_table;

// Gives this thread's table a word for `address`.
void shadow_attach(uintptr_t address);

// Whether some accesses went uncounted for want of memory.
bool shadow_is_lossy(void);

void shadow_after_fork(void);

ALWAYS_INLINE uintptr_t shadow_word(uintptr_t address) {
  return __gpu_memprof_table[(address >> ABI_CHUNK_BITS) % CHUNK_COUNT];
}

// One instruction, so that a signal handler's add cannot fall in between.
ALWAYS_INLINE void counter_add(uint64_t *counter, uint64_t count) {
  __asm__("addq %1, %0" : "+m"(*counter) : "er"(count));
}

ALWAYS_INLINE uint64_t *counter_at(uintptr_t word, uintptr_t address) {
  return (uint64_t *)(word & ~WORD_FLAGS) + (address >> (word & WORD_FLAGS));
}

ALWAYS_INLINE void shadow_add_at(uintptr_t word, uintptr_t address, uint64_t count) {
  counter_add(counter_at(word, address), count);
}

// `address` must be in a counted chunk.
ALWAYS_INLINE void shadow_add(uintptr_t address, uint64_t count) {
  uintptr_t word;
  while (UNLIKELY(!(word = shadow_word(address))))
    shadow_attach(address);
  shadow_add_at(word, address, count);
}

// Sums [start, end) of one chunk over the views that are at least as fine as `granule_bits`. For a
// large block it writes only counters that are in use, so an untouched one costs no memory.
ALWAYS_INLINE uint64_t views_sum(const struct chunk *chunk, uintptr_t start, uintptr_t end,
                                 unsigned granule_bits, bool clear) {
  uint64_t sum = 0;
  for (const struct view *view = atomic_load_explicit(&chunk->views, memory_order_acquire); view;
       view = view->next) {
    if (view->granule_bits > granule_bits)
      continue;
    volatile uint64_t *counter = (uint64_t *)view->origin + (start >> view->granule_bits);
    const uint64_t *last = (uint64_t *)view->origin + ((end - 1) >> view->granule_bits);
    // Where the memory is in use anyway, a store is cheaper than a branch that cannot be foreseen.
    bool is_cheap = end - start <= PAGE_BYTES && !view->next;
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
uint64_t shadow_sum(uintptr_t start, uintptr_t end, unsigned granule_bits, bool clear);

// For a block in a size class.
ALWAYS_INLINE uint64_t slot_accesses(struct place place, bool clear) {
  return views_sum(place.chunk, place.address, place.address + place.chunk->slot_bytes,
                   ABI_CHUNK_BITS, clear);
}

ALWAYS_INLINE uint64_t place_accesses(struct place place, bool clear) {
  return LIKELY(place.chunk->reciprocal)
             ? slot_accesses(place, clear)
             : shadow_sum(place.address, place.address + place.chunk->slot_bytes, ABI_CHUNK_BITS,
                          clear);
}
