// Finds blocks of which most was never touched.
#include "findings/kinds.h"

// A block is overallocated if no more than a quarter of it was touched.
enum { MOST_TOUCHED_BINS = PROF_HEAT_BINS / 4 };

// Returns false unless the heat maps hold every access to the context's blocks.
static bool complete_heat_map(const struct profile *profile, const struct context *context,
                              uint64_t heat[PROF_HEAT_BINS]) {
  bool host_is_known = knows_host_use(profile, context) && has_host_detail(context);
  bool device_is_known = !context->usage || knows_device_use(profile, context);
  if (!knows_timeline(profile, context) && !(host_is_known && device_is_known))
    return false;
  uint64_t total = 0;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++) {
    heat[bin] = (context->host_detail ? context->host_detail->heat[bin] : 0) +
                (context->device_detail ? context->device_detail->heat[bin] : 0);
    total += heat[bin];
  }
  return total && total == context_accesses(context);
}

static bool judge_by_heat(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  uint64_t heat[PROF_HEAT_BINS];
  if (!complete_heat_map(profile, context, heat))
    return false;
  int touched = 0, end = 0;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++) {
    if (heat[bin]) {
      touched++;
      end = bin + 1;
    }
  }
  if (touched > MOST_TOUCHED_BINS ||
      context->totals.copied_out > context->totals.bytes_allocated / PROF_HEAT_BINS * touched)
    return false;
  finding->bytes = context->totals.peak_bytes / PROF_HEAT_BINS * (PROF_HEAT_BINS - touched);
  finding->evidence =
      g_strdup_printf("%s, of which all accesses fell in %s%d/%d", amount_text(context).text,
                      end == touched ? "the first " : "", touched, PROF_HEAT_BINS);
  return true;
}

// Linux reports which pages were touched, by any code and in any build.
static bool judge_by_pages(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  const struct prof_totals *totals = &context->totals;
  if (context->space != PROF_HOST || !ran_to_end(profile) || !has_host_accesses(context) ||
      !has_copies(context) || !totals->host_accesses ||
      totals->untouched_bytes > totals->bytes_allocated ||
      totals->bytes_allocated - totals->untouched_bytes >
          totals->bytes_allocated / PROF_HEAT_BINS * MOST_TOUCHED_BINS)
    return false;
  finding->bytes =
      (__uint128_t)totals->untouched_bytes * totals->peak_bytes / totals->bytes_allocated;
  finding->evidence =
      g_strdup_printf("%s, of which %s is on pages that were never touched",
                      amount_text(context).text, human_bytes(totals->untouched_bytes).text);
  return true;
}

bool judge_overallocated(const struct profile *profile, struct finding *finding) {
  if (!is_worth_advice(finding->context) ||
      !(judge_by_heat(profile, finding) || judge_by_pages(profile, finding)))
    return false;
  finding->change = CHANGE_SHRINK;
  finding->advice = g_strdup("allocate only the part that is used");
  return true;
}
