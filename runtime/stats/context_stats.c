// Makes tallies, and keeps the lists of ledgers and of contexts that changed.
#include "stats/context_stats.h"

#include "stats/timeline.h"

#include <string.h>

enum { MIN_BAND_BYTES = 256, BANDS_PER_PEAK = 64 };

struct space_peak space_peaks[PROF_SPACES];
_Atomic uint64_t unload_count;

static _Atomic(struct ledger *) ledgers;
static _Atomic(struct context *) changed_contexts;

void ledger_register(struct ledger *ledger) {
  ledger->next = ledgers;
  while (!atomic_compare_exchange_weak(&ledgers, &ledger->next, ledger)) {
  }
}

void ledger_switch(struct ledger **held, struct ledger *wanted) {
  if (*held == wanted)
    return;
  if (*held)
    lock_drop(&(*held)->lock);
  if (wanted)
    lock_take(&wanted->lock);
  *held = wanted;
}

uint64_t space_live_bytes(enum prof_space space) {
  uint64_t bytes = 0;
  for (struct ledger *ledger = ledgers; ledger; ledger = ledger->next)
    bytes += __atomic_load_n(&ledger->shares[space].live_bytes, __ATOMIC_RELAXED);
  // The shares were read at slightly different times.
  return min_u64(bytes, __atomic_load_n(&space_peaks[space].gauge.peak, __ATOMIC_RELAXED));
}

void share_left_band(struct share *share, enum prof_space space) {
  uint64_t step = max_u64(space_peaks[space].gauge.peak / BANDS_PER_PEAK, MIN_BAND_BYTES);
  share->band_low = share->live_bytes - step;
  share->band_width = 2 * step;
  timeline_note_change(space);
}

static struct tally *tally_of(struct ledger *ledger, struct context *context) {
  struct tally *tally = table_get(&ledger->by_context, context->id);
  if (tally || !(tally = internal_alloc(sizeof *tally)))
    return tally;
  tally->context = context;
  tally->context_id = context->id;
  tally->ledger = ledger;
  tally->first_alloc_ms = moment_now().ms;
  tally->next = context->tallies;
  while (!atomic_compare_exchange_weak(&context->tallies, &tally->next, tally)) {
  }
  table_put(&ledger->by_context, context->id, tally);
  return tally;
}

struct tally *tally_create(struct ledger *ledger, const struct stack *stack, uint64_t key,
                           enum prof_space space, const char *pool, bool is_drivers) {
  if (ledger->unload_count != unload_count) {
    ledger->unload_count = unload_count;
    table_release(&ledger->by_stack);
  }
  struct context *context = context_for(stack, space, pool, is_drivers);
  struct tally *tally = context ? tally_of(ledger, context) : NULL;
  if (tally)
    table_put(&ledger->by_stack, key, tally);
  return tally;
}

void tally_note_change(struct tally *tally) {
  struct context *context = tally->context;
  tally->has_changed = true;
  if (atomic_exchange(&context->has_changed, true))
    return;
  context->next_changed = changed_contexts;
  while (!atomic_compare_exchange_weak(&changed_contexts, &context->next_changed, context)) {
  }
}

struct context *take_changed_contexts(void) {
  return atomic_exchange(&changed_contexts, NULL);
}

void tallies_after_fork(void) {
  memset(space_peaks, 0, sizeof space_peaks);
  ledgers = NULL;
  changed_contexts = NULL;
}
