// Finds the user's call sites whose live memory grows steadily.
#include "analysis/growth.h"
#include "findings/kinds.h"

void detect_growth(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings) {
  struct growth growth = find_growth(profile);
  for (size_t i = 0; i < growth.leading; i++) {
    const struct context *context = growth.contexts->pdata[i];
    const struct prof_growth *rate = &context->summary.growth[growth.unit];
    if (context->in_driver)
      continue;
    struct finding finding = {
        .kind = kind,
        .context = context,
        .bytes = context->totals.peak_bytes,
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
