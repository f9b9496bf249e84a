// Finds blocks that the user's code lost. Possibly lost ones are too uncertain for a finding.
#include "analysis/leaks.h"
#include "findings/kinds.h"

static const char *advice_for(const struct leak *leak) {
  const struct context *context = leak->context;
  if (leak->stacks > 1 && context->stack.depth > 1 && context->stack.frames[1]->in_library)
    return "a library allocated them in this call: release what it returned, or suppress it";
  if (context->space == PROF_OPENCL && g_str_equal(context_noun(context), "event"))
    return "call clReleaseEvent on each, or pass NULL for the event";
  return context->space == PROF_OPENCL ? "release each before its handle is dropped"
                                       : "free each before its last pointer is dropped";
}

// A new array, by context id: the link through which most of its blocks are lost, or NULL.
static const struct prof_leak_link **main_links(const struct profile *profile) {
  const struct prof_leak_link **links =
      g_new0(const struct prof_leak_link *, profile->contexts->len + 1);
  EACH (struct prof_leak_link, link, profile->leak_links)
    if (link->leader && (!links[link->context] || link->bytes > links[link->context]->bytes))
      links[link->context] = link;
  return links;
}

static char *advice_on_held_blocks(const struct context *holder) {
  g_autofree char *site = holder ? context_text(holder, 0) : NULL;
  return g_strconcat("only other lost blocks point to them: free them along with those",
                     site ? " from " : "", site, NULL);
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
  g_autofree const struct prof_leak_link **links = main_links(profile);
  EACH_POINTER (struct site, site, sites) {
    struct finding finding = finding_of(kind, site, by_context);
    const struct leak *leak = g_hash_table_lookup(by_context, finding.context);
    const struct prof_leak_link *link = links[finding.context->id];
    bool is_held = !leak->own.kinds[PROF_DEFINITELY].blocks;
    finding.holder = is_held && link ? profile_context(profile, link->leader) : NULL;
    finding.advice = is_held ? advice_on_held_blocks(finding.holder) : g_strdup(advice_for(leak));
    g_array_append_val(findings, finding);
  }
}
