// The steps of a gauge that need its lock.
#include "stats/exact_peak.h"

// Ends a list, so that NULL can mean "on no list".
static struct credit list_end;

static void enlist(struct gauge *gauge, struct credit *credit) {
  if (credit->next)
    return;
  atomic_store_explicit(&credit->next, gauge->creditors ? gauge->creditors : &list_end,
                        memory_order_relaxed);
  gauge->creditors = credit;
}

void gauge_enlist(struct gauge *gauge, struct credit *credit) {
  lock_take(&gauge->lock);
  enlist(gauge, credit);
  lock_drop(&gauge->lock);
}

static void collect_credits(struct gauge *gauge, struct credit *own) {
  if (gauge->creditors == own && own->next == &list_end)
    return;
  struct credit *credit = gauge->creditors;
  gauge->creditors = NULL;
  while (credit && credit != &list_end) {
    // In this order: a thread that frees meanwhile then either is collected or enlists again.
    struct credit *next = atomic_exchange(&credit->next, NULL);
    gauge->held -= atomic_exchange(&credit->bytes, 0);
    credit = next;
  }
}

bool gauge_raise_past_credit(struct gauge *gauge, struct credit *credit, uint64_t bytes) {
  bool alone = __libc_single_threaded;
  if (!alone)
    lock_take(&gauge->lock);
  // Others take from a credit only under the lock, so these two steps need not be one.
  gauge->held += bytes - credit->bytes;
  atomic_store_explicit(&credit->bytes, 0, memory_order_relaxed);
  if (gauge->held > gauge->peak)
    collect_credits(gauge, credit);

  bool is_peak = gauge->held > gauge->peak;
  if (is_peak) {
    gauge->peak = gauge->held;
  } else {
    // Half of the room below the peak keeps this user away from the lock for a while.
    uint64_t advance = (gauge->peak - gauge->held) / 2;
    gauge->held += advance;
    atomic_store_explicit(&credit->bytes, advance, memory_order_relaxed);
    enlist(gauge, credit);
  }
  if (!alone)
    lock_drop(&gauge->lock);
  return is_peak;
}
