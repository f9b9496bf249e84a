// Joins the findings of one kind on one line. If only some of the line's stacks have the finding, the
// cause lies with those callers, and each keeps its own.
#include "findings/kinds.h"

static bool have_one_variable(const GPtrArray *contexts) {
  const struct context *first = contexts->pdata[0];
  EACH_POINTER (struct context, context, contexts)
    if (context->variable != first->variable)
      return false;
  return true;
}

static bool all_have_finding(const GPtrArray *contexts, GHashTable *numbers) {
  EACH_POINTER (struct context, context, contexts)
    if (!g_hash_table_contains(numbers, context))
      return false;
  return true;
}

static void merge_kind(const struct profile *profile, const struct finding_kind *kind,
                       const GPtrArray *sites, GArray *findings) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); // The findings' indexes.
  g_autoptr(GArray) merged = NEW_ARRAY(struct finding);
  g_autofree bool *kept = g_new(bool, findings->len);
  for (size_t i = 0; i < findings->len; i++) {
    const struct finding *finding = &g_array_index(findings, struct finding, i);
    kept[i] = true;
    if (finding->kind == kind)
      g_hash_table_insert(numbers, (void *)finding->context, GSIZE_TO_POINTER(i));
  }
  EACH_POINTER (struct site, site, sites) {
    struct finding of_sum = {kind, &site->sum, .bytes = site->sum.totals.peak_bytes};
    if (site->members->len == 1 || !all_have_finding(site->members, numbers) ||
        !have_one_variable(site->members) || !kind->judge(profile, &of_sum))
      continue;
    of_sum.context = site->members->pdata[0];
    of_sum.contexts = g_ptr_array_ref(site->members);
    g_array_append_val(merged, of_sum);
    EACH_POINTER (struct context, context, site->members)
      kept[GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, context))] = false;
  }
  keep_findings(findings, kept);
  g_array_append_vals(findings, merged->data, merged->len);
}

void merge_by_site(const struct profile *profile, GArray *findings) {
  size_t judged = 0;
  EACH (struct finding, finding, findings)
    judged += finding->kind->judge != NULL;
  if (judged < 2)
    return;
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &measures[MEASURE_MAX]);
  for (size_t i = 0; i < finding_kind_count; i++)
    if (finding_kinds[i].judge)
      merge_kind(profile, &finding_kinds[i], sites, findings);
}
