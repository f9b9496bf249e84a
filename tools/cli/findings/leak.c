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

static struct finding finding_of(const struct finding_kind *kind, const struct site *site,
                                 GHashTable *leaks) {
  struct amount lost = {0};
  EACH_POINTER (struct context, context, site->members) {
    const struct leak *leak = g_hash_table_lookup(leaks, context);
    struct amount own = leak_lost(leak);
    // An OpenCL handle has no size of its own, so count what the driver holds for it.
    amount_add(&lost, (struct amount){own.bytes ? own.bytes : leak->in_driver.bytes, own.blocks});
  }
  struct finding finding = finding_of_site(kind, site);
  struct short_text blocks = counted(lost.blocks, context_noun(finding.context));
  finding.bytes = lost.bytes;
  finding.evidence =
      lost.bytes ? g_strdup_printf("%s lost, holding %s", blocks.text, human_bytes(lost.bytes).text)
                 : g_strdup_printf("%s lost", blocks.text);
  finding.advice = g_strdup(advice_for(g_hash_table_lookup(leaks, finding.context)));
  return finding;
}

void detect_leaks(const struct profile *profile, const struct finding_kind *kind,
                  GArray *findings) {
  g_autoptr(GArray) leaks = find_leaks(profile, PROF_POSSIBLY);
  g_autoptr(GHashTable) by_context = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH (struct leak, leak, leaks) {
    if (!leak->in_user_code || !lost_blocks(leak->context))
      continue;
    g_ptr_array_add(contexts, (void *)leak->context);
    g_hash_table_insert(by_context, (void *)leak->context, leak);
  }
  g_autoptr(GPtrArray) sites = group_by_site(contexts, &measures[MEASURE_LOST]);
  EACH_POINTER (struct site, site, sites) {
    struct finding finding = finding_of(kind, site, by_context);
    g_array_append_val(findings, finding);
  }
}
