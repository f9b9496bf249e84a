// The steps that change a whole MIB.
#include "stats/running_mib.h"

#include "format/mib.h"

ALWAYS_INLINE void range_add(struct prof_range *range, uint64_t value, bool is_first) {
  range->total += value;
  if (UNLIKELY(value < range->min || is_first))
    range->min = value;
  if (UNLIKELY(value > range->max))
    range->max = value;
}

void mib_add(struct prof_mib *mib, struct last_block *last, const struct ended_block *block) {
  struct time_and_cpu born = block->born, died = block->died;
  bool is_first = mib->blocks == 0;
  mib->blocks++;
  // Another thread's cached clock may be ahead.
  uint32_t lifetime_ms = born.ms - died.ms < MAX_CLOCK_LAG_MS ? 0 : died.ms - born.ms;
  uint64_t density = block->accesses * 100 / max_u64(block->bytes, 1);
  range_add(&mib->size, block->bytes, is_first);
  range_add(&mib->accesses, block->accesses, is_first);
  range_add(&mib->lifetime_ms, lifetime_ms, is_first);
  range_add(&mib->access_density, density, is_first);
  range_add(&mib->lifetime_density, lifetime_ms > 1 ? density * 1000 / lifetime_ms : density * 1000,
            is_first);
  mib->migrated += born.cpu != died.cpu;
  mib->lifetime_overlaps += born.ms < last->died_ms;
  mib->same_alloc_cpu += born.cpu == last->alloc_cpu;
  mib->same_dealloc_cpu += died.cpu == last->dealloc_cpu;
  *last = (struct last_block){died.ms, born.cpu, died.cpu};
}

static struct prof_range widen(struct brief_range range) {
  return (struct prof_range){
      .total = range.total, .min = (uint16_t)~range.inverted_min, .max = range.max};
}

void mib_add_brief(struct prof_mib *mib, const struct brief_blocks *brief) {
  struct prof_totals totals =
      prof_totals_of_brief(&(struct prof_brief_totals){.blocks = brief->count,
                                                       .same_cpu = brief->same_cpu,
                                                       .size = widen(brief->size),
                                                       .accesses = widen(brief->accesses),
                                                       .access_density = widen(brief->density)});
  prof_mib_merge(mib, &totals.mib);
}
