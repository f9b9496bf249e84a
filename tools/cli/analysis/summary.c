// Works out what must be known of each process before it is added to others.
#include "analysis/summary.h"

#include "analysis/growth.h"
#include "analysis/live.h"

static void set_spread(struct context *context, enum prof_spread_kind kind, uint64_t value) {
  context->summary.spread[kind] = (struct prof_spread){value, value, 0};
}

static void summarise_context(struct context *context, struct prof_member *process) {
  if (!(process->measured & PROF_HAS_HOST_ACCESSES))
    context->totals.flags |= PROF_NO_HOST_COUNTS;
  if (!(process->measured & PROF_HAS_HOST_DETAIL))
    context->summary.flags |= PROF_NO_HOST_DETAIL;
  if (!(process->measured & PROF_HAS_LEAKS))
    g_clear_pointer(&context->leaks, g_free);

  const struct prof_growth *growth = context->summary.growth;
  double growth_bytes = growth[PROF_PER_MARK].bytes + growth[PROF_PER_SECOND].bytes;
  context->summary.members = 1;
  set_spread(context, PROF_SPREAD_PEAK_BYTES, context->totals.peak_bytes);
  set_spread(context, PROF_SPREAD_LOST_BYTES, lost_bytes(context));
  set_spread(context, PROF_SPREAD_LOST_BLOCKS, lost_blocks(context));
  set_spread(context, PROF_SPREAD_GROWTH_BYTES, CLAMP(growth_bytes, 0, 0x1p63));

  if (context->space != PROF_POOL && !prof_is_declared(context->space))
    process->allocs += context->totals.allocs;
  process->lost_bytes += lost_bytes(context);
  process->lost_blocks += lost_blocks(context);
}

// The program's own ticks crowd at the start of a run, so only growth has a use for them.
static bool is_mark_or_timed(const struct snapshot *snapshot) {
  return !snapshot->events;
}

void summarise_process(struct profile *profile) {
  struct prof_member *process = &profile_process(profile, 0)->figures;
  find_pool_backing(profile);
  process->growth_units = measure_growth(profile);
  keep_snapshots(profile->snapshots, is_mark_or_timed);
  EACH_POINTER (struct context, context, profile->contexts)
    summarise_context(context, process);
  for (int space = 0; space < PROF_SPACES; space++)
    process->peak_bytes[space] = profile->peaks[space].bytes;
  EACH (struct prof_sample, sample, profile->timeline) {
    process->peak_rss_bytes = MAX(process->peak_rss_bytes, sample->rss_bytes);
    process->duration_ns = MAX(process->duration_ns, sample->time_ns);
  }
}

struct prof_spread context_spread(const struct profile *profile, const struct context *context,
                                  enum prof_spread_kind kind) {
  struct prof_spread spread = context->summary.spread[kind];
  if (context->summary.members < profile->processes->len)
    spread.min = 0;
  return spread;
}
