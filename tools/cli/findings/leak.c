// Finds blocks that the user's code lost. Possibly lost ones are too uncertain for a finding.
#include "analysis/leaks.h"
#include "findings/kinds.h"

static const char *advice_for(const struct leak *leak) {
  const struct context *context = leak->context;
  if (!leak->own.kinds[PROF_DEFINITELY].blocks)
    return "only other lost blocks point to them: free them along with those";
  if (leak->stacks > 1)
    return "a library allocated them in this call: release what it returned, or suppress it";
  if (context->space == PROF_OPENCL && g_str_equal(context_noun(context), "event"))
    return "call clReleaseEvent on each, or pass NULL for the event";
  return context->space == PROF_OPENCL ? "release each before its handle is dropped"
                                       : "free each before its last pointer is dropped";
}

void detect_leaks(const struct profile *profile, const struct finding_kind *kind,
                  GArray *findings) {
  g_autoptr(GArray) leaks = find_leaks(profile, PROF_POSSIBLY);
  EACH (struct leak, leak, leaks) {
    const struct context *context = leak->context;
    if (!leak->in_user_code || !lost_blocks(context))
      continue;
    struct amount lost = leak_lost(leak);
    uint64_t bytes = lost.bytes ? lost.bytes : leak->in_driver.bytes;
    struct short_text blocks = counted(lost.blocks, context_noun(context));
    struct finding finding = {
        .kind = kind,
        .context = context,
        .bytes = bytes,
        .evidence =
            bytes ? g_strdup_printf("%s lost, holding %s", blocks.text, human_bytes(bytes).text)
                  : g_strdup_printf("%s lost", blocks.text),
        .advice = g_strdup(advice_for(leak)),
    };
    g_array_append_val(findings, finding);
  }
}
