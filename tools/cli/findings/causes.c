// Sorts ranked findings for the reader: which of them one change would mend, and which matter little.
#include "findings/kinds.h"

// Below these shares of its space's peak, a saving or a loss is minor.
enum { SAVING_SHARE = 100, LOSS_SHARE = 10000 };
enum { MAX_TRIALS = 100 }; // Each replays the run.

static bool is_kind(const struct finding *finding, const char *name) {
  return g_str_equal(finding->kind->name, name);
}

static bool happened_once(const struct profile *profile, const struct finding *finding) {
  return !finding->contexts && finding->context->totals.allocs <= profile->processes->len;
}

static uint64_t peak_of(const struct profile *profile, const struct finding *finding) {
  return profile->peaks[finding->context->space].bytes;
}

static const struct frame *outermost_user_frame(const struct context *context) {
  size_t level = 0;
  while (context_user_frame(context, level + 1))
    level++;
  return context_user_frame(context, level);
}

// Blocks that one call made once lack one clean-up, and a function's temporaries need one workspace.
// Returns a new string, or NULL for a finding that stands alone.
static char *cause_of(const struct profile *profile, const struct finding *finding) {
  const struct context *context = finding->holder ? finding->holder : finding->context;
  const struct frame *site = context_user_frame(context, 0);
  // One layout or one index makes all of a buffer's lines slow.
  if (is_kind(finding, "uncoalesced") || is_kind(finding, "bank-conflict"))
    return g_strdup_printf("%s %" PRIu64, finding->kind->name, context->id);
  if (!site)
    return NULL;
  if (is_kind(finding, "churn"))
    return workspace_key(context);
  if (!is_kind(finding, "leak"))
    return NULL;
  bool is_once = context->totals.allocs <= profile->processes->len;
  return g_strdup_printf("leak %p %d",
                         (void *)(is_once ? outermost_user_frame(context) : site)->place, is_once);
}

static void find_causes(const struct profile *profile, GArray *findings) {
  g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (size_t i = 0; i < findings->len; i++) {
    struct finding *finding = &g_array_index(findings, struct finding, i);
    char *cause = cause_of(profile, finding);
    void *first;
    bool is_known = cause && g_hash_table_lookup_extended(firsts, cause, NULL, &first);
    finding->cause = is_known ? GPOINTER_TO_SIZE(first) : i;
    if (cause)
      g_hash_table_insert(firsts, cause, GSIZE_TO_POINTER(finding->cause));
  }
}

static void mark_small_leaks(const struct profile *profile, GArray *findings) {
  g_autofree uint64_t *lost_by_cause = g_new0(uint64_t, findings->len);
  g_autofree bool *recurs = g_new0(bool, findings->len);
  EACH (struct finding, finding, findings) {
    if (!is_kind(finding, "leak"))
      continue;
    lost_by_cause[finding->cause] += finding->bytes;
    recurs[finding->cause] |= !happened_once(profile, finding);
  }
  EACH (struct finding, finding, findings)
    finding->is_minor = is_kind(finding, "leak") && !recurs[finding->cause] &&
                        finding->context->space != PROF_OPENCL &&
                        lost_by_cause[finding->cause] < peak_of(profile, finding) / LOSS_SHARE;
}

// A change that saves nothing alone may still be needed for others to lower the peak.
static bool others_need(const struct profile *profile, const GArray *findings, size_t index,
                        bool *followed) {
  enum prof_space space = g_array_index(findings, struct finding, index).context->space;
  uint64_t with, without;
  if (!predict_peak(profile, space, findings, followed, &with))
    return false;
  followed[index] = false;
  followed[index] = predict_peak(profile, space, findings, followed, &without) && without > with;
  return followed[index];
}

static void mark_small_savings(const struct profile *profile, GArray *findings) {
  g_autofree bool *followed = g_new(bool, findings->len);
  for (size_t i = 0; i < findings->len; i++)
    followed[i] = true;
  for (size_t end = findings->len, trials = 0; end > 0; end--) {
    struct finding *finding = &g_array_index(findings, struct finding, end - 1);
    if (finding->change == CHANGE_NOTHING)
      continue;
    bool has_only_bound = only_moves_in_time(finding) && finding->is_upper_bound;
    uint64_t at_stake =
        has_only_bound ? finding->peak_saving : MAX(finding->bytes, finding->traffic_saving);
    if (at_stake < peak_of(profile, finding) / SAVING_SHARE) {
      finding->is_minor = true;
    } else if (only_moves_in_time(finding) && !finding->peak_saving && trials < MAX_TRIALS) {
      finding->is_minor = !others_need(profile, findings, end - 1, followed);
      trials++;
    }
  }
}

void sort_out_findings(const struct profile *profile, GArray *findings) {
  find_causes(profile, findings);
  mark_small_leaks(profile, findings);
  mark_small_savings(profile, findings);
}
