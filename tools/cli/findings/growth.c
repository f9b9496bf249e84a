// Finds the user's call sites whose live memory grows steadily.
#include "analysis/growth.h"
#include "findings/kinds.h"

// Without marks, any short run fills its tables to the end, so it takes more to call that growth.
static bool is_convincing(const struct context *site) {
  enum { MANY_BLOCKS = 1000, MANY_HANDLES = 16, MUCH_BYTES = 1 << 20 };
  const struct prof_summary *summary = &site->summary;
  if (summary->per_launch.bytes || summary->per_launch.blocks)
    return true;
  bool is_host = site->space == PROF_HOST || site->space == PROF_MAPPED;
  return site->totals.peak_bytes >= MUCH_BYTES || lost_blocks(site) >= MANY_BLOCKS ||
         (!is_host && site->totals.live_blocks >= MANY_HANDLES);
}

void detect_growth(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings) {
  struct growth growth = find_growth(profile);
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  for (size_t i = 0; i < growth.leading; i++) {
    struct context *context = growth.contexts->pdata[i];
    if (!context->in_driver && !is_runtimes_own(context))
      g_ptr_array_add(contexts, context);
  }
  g_autoptr(GPtrArray) sites = group_by_site(contexts, &measures[MEASURE_MAX]);
  EACH_POINTER (struct site, site, sites) {
    if (growth.unit != PROF_PER_MARK && !is_convincing(&site->sum))
      continue;
    const char *per;
    const struct prof_growth *rate = shown_rate(&site->sum, growth.unit, &per);
    struct finding finding = finding_of_site(kind, site);
    finding.evidence = g_strconcat(
        "grows by ",
        growth_text(rate, human_bytes(rate->bytes), context_noun(&site->sum), per).text, NULL);
    finding.advice = g_strdup("release what is no longer needed, or put a bound on it");
    g_array_append_val(findings, finding);
  }
  growth_clear(&growth);
}
