// Finds kernels that read a device buffer before any copy, set or kernel had written to it.
#include "analysis/lines.h"
#include "findings/kinds.h"

static bool reads_unwritten(const struct access_site *site, enum side side) {
  return side == SIDE_DEVICE && site->counts.unwritten_bytes;
}

void detect_uninitialised_reads(const struct profile *profile, const struct finding_kind *kind,
                                GArray *findings) {
  g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->accesses && knows_timeline(profile, context) && !is_librarys_own(context))
      add_line_uses(uses, context, reads_unwritten);
  EACH (struct line_use, use, uses) {
    struct finding finding = {
        .kind = kind,
        .context = use->context,
        .access = use->stack,
        .bytes = use->counts.unwritten_bytes,
        .evidence = g_strdup_printf("a kernel read %s that nothing had written",
                                    human_bytes(use->counts.unwritten_bytes).text),
        .advice = g_strdup_printf("fill it first, as with %s: new device memory may hold anything",
                                  api_name(use->context, "Memset").text)};
    g_array_append_val(findings, finding);
  }
}
