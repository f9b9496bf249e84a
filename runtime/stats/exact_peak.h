// The exact peak of a sum that many threads change, without a word that all of them write.
//
// Each shard has an allowance. Freed bytes go into it, and the next allocation spends them. Only an
// allocation that the allowance cannot cover may be a new peak. Only that one takes the lock and,
// if it must, takes back the other allowances to learn the true sum.
#pragma once

#include "base/lock.h"

#include <sys/single_threaded.h>

struct peak_allowance {
  _Atomic uint64_t bytes;
  _Atomic(struct peak_allowance *) next; // NULL unless it is on the exact_peak's list.
};

struct exact_peak {
  struct lock lock;
  uint64_t live_plus_allowances;
  uint64_t peak;
  struct peak_allowance *allowances;
};

bool exact_peak_add_slowly(struct exact_peak *sum, struct peak_allowance *allowance,
                           uint64_t bytes);
void exact_peak_list_allowance(struct exact_peak *sum, struct peak_allowance *allowance);

// Returns true at a new peak. Two threads must not use one allowance at once.
ALWAYS_INLINE bool exact_peak_add(struct exact_peak *sum, struct peak_allowance *allowance,
                                  uint64_t bytes) {
  uint64_t available = atomic_load_explicit(&allowance->bytes, memory_order_relaxed);
  if (LIKELY(available >= bytes)) {
    if (__libc_single_threaded) {
      atomic_store_explicit(&allowance->bytes, available - bytes, memory_order_relaxed);
      return false;
    }
    if (atomic_compare_exchange_strong(&allowance->bytes, &available, available - bytes))
      return false;
  }
  return exact_peak_add_slowly(sum, allowance, bytes);
}

ALWAYS_INLINE void exact_peak_subtract(struct exact_peak *sum, struct peak_allowance *allowance,
                                       uint64_t bytes) {
  if (__libc_single_threaded)
    atomic_store_explicit(&allowance->bytes, allowance->bytes + bytes, memory_order_relaxed);
  else
    allowance->bytes += bytes;
  if (UNLIKELY(!allowance->next))
    exact_peak_list_allowance(sum, allowance);
}
