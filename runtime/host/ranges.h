// Counts the accesses that go through the runtime: ranges, and all those of detail builds.
#pragma once

#include "base/reentrancy.h"
#include "heap/access_counters.h"

enum { RANGE_WORD_BYTES = 8 };

void count_range_slowly(const uintptr_t *frame, uintptr_t address, uint64_t bytes, unsigned kinds);

// False where libc's calls are not the program's accesses, so their ranges need not be measured.
ALWAYS_INLINE bool counts_ranges(void) {
  return has_instrumented_code() &&
         LIKELY(!in_driver() && !reentrancy.own_work && !reentrancy.quiet_depth);
}

// Use it in the interposed function itself, and only if counts_ranges().
ALWAYS_INLINE void count_range(const void *start, uint64_t bytes, unsigned kinds) {
  uintptr_t address = (uintptr_t)start, table_entry = table_entry_for(address);
  if (UNLIKELY(!bytes))
    return;
  if (LIKELY(table_entry &&
             atomic_load_explicit(&counting_modes, memory_order_relaxed) == ABI_COUNTS))
    access_counters_add_at(table_entry, address, (bytes + RANGE_WORD_BYTES - 1) / RANGE_WORD_BYTES);
  else if (chunk_at(address))
    count_range_slowly(__builtin_frame_address(0), address, bytes, kinds);

  PREVENT_TAIL_CALL();
}

// `count` accesses of `each` bytes, `stride` bytes apart. The last may be shorter: `bytes` is the
// total.
struct strided_accesses {
  uintptr_t address;
  uint64_t count, stride, each, bytes;
  unsigned kinds;
};

// Adds each access to the counter of its own address.
void count_strided_accesses(struct strided_accesses accesses);

// Also checks the bounds, and keeps traffic and heat. `frame` is that of the call into the runtime.
void detail_add_range(const uintptr_t *frame, const struct strided_accesses *accesses);
