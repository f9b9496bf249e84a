// The exact peak of a sum that many threads change, without a word that all of them write.
//
// Each user of a gauge has a credit. Freed bytes stay there, and the next allocation spends them.
// Only an allocation that its credit cannot cover may be a new peak, and only that one takes the
// gauge's lock and, if it must, collects the others' credits to learn the true sum.
#pragma once

#include "base/base.h"

#include <sys/single_threaded.h>

struct credit {
  _Atomic uint64_t bytes;
  _Atomic(struct credit *) next; // NULL unless the gauge has it on its list.
};

struct gauge {
  struct lock lock;
  uint64_t held; // The true sum plus all credits.
  uint64_t peak;
  struct credit *creditors;
};

bool gauge_raise_past_credit(struct gauge *gauge, struct credit *credit, uint64_t bytes);
void gauge_enlist(struct gauge *gauge, struct credit *credit);

// Returns true at a new peak. One credit must not be passed by two threads at once.
ALWAYS_INLINE bool gauge_raise(struct gauge *gauge, struct credit *credit, uint64_t bytes) {
  uint64_t have = atomic_load_explicit(&credit->bytes, memory_order_relaxed);
  if (LIKELY(have >= bytes)) {
    if (__libc_single_threaded) {
      atomic_store_explicit(&credit->bytes, have - bytes, memory_order_relaxed);
      return false;
    }
    if (atomic_compare_exchange_strong(&credit->bytes, &have, have - bytes))
      return false;
  }
  return gauge_raise_past_credit(gauge, credit, bytes);
}

ALWAYS_INLINE void gauge_lower(struct gauge *gauge, struct credit *credit, uint64_t bytes) {
  if (__libc_single_threaded)
    atomic_store_explicit(&credit->bytes, credit->bytes + bytes, memory_order_relaxed);
  else
    credit->bytes += bytes;
  if (UNLIKELY(!credit->next))
    gauge_enlist(gauge, credit);
}
