// The steps of an exact_peak that need its lock.
#include "stats/exact_peak.h"

// Ends a list, so that NULL can mean "on no list".
static struct peak_allowance list_end;

static void list_allowance(struct exact_peak *sum, struct peak_allowance *allowance) {
  if (allowance->next)
    return;
  atomic_store_explicit(&allowance->next, sum->allowances ? sum->allowances : &list_end,
                        memory_order_relaxed);
  sum->allowances = allowance;
}

void exact_peak_list_allowance(struct exact_peak *sum, struct peak_allowance *allowance) {
  lock_take(&sum->lock);
  list_allowance(sum, allowance);
  lock_drop(&sum->lock);
}

static void take_back_allowances(struct exact_peak *sum, struct peak_allowance *own) {
  if (sum->allowances == own && own->next == &list_end)
    return;
  struct peak_allowance *allowance = sum->allowances;
  sum->allowances = NULL;
  while (allowance && allowance != &list_end) {
    // It leaves the list before it is emptied. Bytes that its thread frees meanwhile are then
    // either taken here, or put it back on the list.
    struct peak_allowance *next = atomic_exchange(&allowance->next, NULL);
    sum->live_plus_allowances -= atomic_exchange(&allowance->bytes, 0);
    allowance = next;
  }
}

bool exact_peak_add_slowly(struct exact_peak *sum, struct peak_allowance *allowance,
                           uint64_t bytes) {
  bool alone = __libc_single_threaded;
  if (!alone)
    lock_take(&sum->lock);
  // Others take from an allowance only under the lock, so these two steps need not be one.
  sum->live_plus_allowances += bytes - allowance->bytes;
  atomic_store_explicit(&allowance->bytes, 0, memory_order_relaxed);
  if (sum->live_plus_allowances > sum->peak)
    take_back_allowances(sum, allowance);

  bool is_peak = sum->live_plus_allowances > sum->peak;
  if (is_peak) {
    sum->peak = sum->live_plus_allowances;
  } else {
    // Half of the room below the peak keeps this user away from the lock for a while.
    uint64_t granted = (sum->peak - sum->live_plus_allowances) / 2;
    sum->live_plus_allowances += granted;
    atomic_store_explicit(&allowance->bytes, granted, memory_order_relaxed);
    list_allowance(sum, allowance);
  }
  if (!alone)
    lock_drop(&sum->lock);
  return is_peak;
}
