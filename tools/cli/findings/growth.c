// Finds the user's call sites whose live memory grows steadily.
#include "analysis/growth.h"
#include "findings/kinds.h"

void detect_growth(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings) {
  struct growth growth = find_growth(profile);
  g_autoptr(GPtrArray) calls = growing_calls(&growth);
  EACH_POINTER (struct site, call, calls) {
    const struct context *context = call->members->pdata[0];
    const struct prof_growth *rate = &call->sum.summary.growth[growth.unit];
    // Without marks, a small table that is filled once and then freed would look like growth.
    bool is_small_and_freed = growth.unit == PROF_PER_SECOND && !context->totals.live_blocks &&
                              context->totals.peak_bytes < MIN_HOST_BYTES;
    if (context->in_driver || is_small_and_freed)
      continue;
    struct finding finding = {
        .kind = kind,
        .context = context,
        .bytes = call->sum.totals.peak_bytes,
        .evidence = g_strconcat(
            "grows by ",
            growth_text(rate, human_bytes(rate->bytes), context_noun(context), growth.unit).text,
            NULL),
        .advice = g_strdup("release what is no longer needed, or put a bound on it"),
    };
    g_array_append_val(findings, finding);
  }
  growth_clear(&growth);
}
