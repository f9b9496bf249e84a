// The table of finding kinds, and their ranking.
#include "findings/kinds.h"

const struct finding_kind finding_kinds[] = {
    {"double-free", SEVERITY_ERROR, "A block was freed twice.", .detect = detect_faults},
    {"use-after-free", SEVERITY_ERROR, "A block was used after it was freed.",
     .detect = detect_faults},
    {"invalid-write", SEVERITY_ERROR, "A write went outside its block.", .detect = detect_faults},
    {"invalid-read", SEVERITY_ERROR, "A read went outside its block.", .detect = detect_faults},
    {"leak", SEVERITY_WARNING, "Nothing pointed to these blocks at exit.", .detect = detect_leaks},
    {"growth", SEVERITY_WARNING, "Live memory from this call site grows steadily.",
     .detect = detect_growth},
    {"unused", SEVERITY_NOTE, "The memory was never used.", .judge = judge_unused},
    {"never-read", SEVERITY_NOTE, "The memory was written but never read.",
     .judge = judge_never_read},
    {"early-alloc", SEVERITY_NOTE, "The memory was allocated long before its first use.",
     .judge = judge_early_alloc},
    {"late-free", SEVERITY_NOTE, "The memory was held long after its last use.",
     .judge = judge_late_free},
    {"idle", SEVERITY_NOTE, "The memory went unused for most of its life.", .judge = judge_idle},
    {"reusable", SEVERITY_NOTE, "Another buffer that was no longer used could have served.",
     .detect = detect_reusable},
    {"dead-copy", SEVERITY_NOTE,
     "A copy, a set or a kernel's output was overwritten before any read.",
     .judge = judge_dead_copy},
    {"churn", SEVERITY_NOTE, "This call site allocates and frees over and over.",
     .detect = detect_churn},
    {"placement", SEVERITY_NOTE, "Managed or pinned memory is used by one side, or by turns.",
     .judge = judge_placement},
    {"cold", SEVERITY_NOTE, "The memory lives long and is seldom accessed.", .judge = judge_cold},
    {"overallocated", SEVERITY_NOTE, "Most of the memory was never touched.",
     .judge = judge_overallocated},
    {"uncoalesced", SEVERITY_NOTE, "The lanes of a wave access addresses that are far apart.",
     .detect = detect_uncoalesced},
    {"bank-conflict", SEVERITY_NOTE, "The lanes of a wave wait for one bank of shared memory.",
     .detect = detect_bank_conflicts},
    {"cold-field", SEVERITY_NOTE, "Fields that are seldom used share cache lines with hot ones.",
     .detect = detect_cold_fields},
    {"false-sharing", SEVERITY_NOTE,
     "Threads take turns to write different bytes of one cache line.",
     .detect = detect_false_sharing},
    {"uninitialised-read", SEVERITY_WARNING,
     "A kernel read device memory that nothing had written.", .detect = detect_uninitialised_reads},
};
const size_t finding_kind_count = G_N_ELEMENTS(finding_kinds);

static void clear_finding(void *element) {
  struct finding *finding = element;
  g_free(finding->evidence);
  g_free(finding->advice);
  g_clear_pointer(&finding->contexts, g_ptr_array_unref);
}

void keep_findings(GArray *findings, const bool *kept) {
  for (size_t end = findings->len; end > 0; end--)
    if (!kept[end - 1])
      g_array_remove_index_fast(findings, end - 1);
}

struct finding finding_of_site(const struct finding_kind *kind, const struct site *site) {
  return (struct finding){kind, site->members->pdata[0],
                          site->members->len > 1 ? g_ptr_array_ref(site->members) : NULL,
                          .bytes = site->sum.totals.peak_bytes};
}

static void judge_each(const struct profile *profile, const struct finding_kind *kind,
                       GArray *findings) {
  EACH_POINTER (struct context, context, profile->contexts) {
    struct finding finding = {kind, context, .bytes = context->totals.peak_bytes};
    if (kind->judge(profile, &finding))
      g_array_append_val(findings, finding);
  }
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *a = left, *b = right;
  uint64_t a_saves = MAX(MAX(a->peak_saving, a->traffic_saving), a->weight);
  uint64_t b_saves = MAX(MAX(b->peak_saving, b->traffic_saving), b->weight);
  if (a->kind->severity != b->kind->severity)
    return COMPARE(a->kind->severity, b->kind->severity);
  if (a_saves != b_saves)
    return COMPARE(b_saves, a_saves);
  if (a->bytes != b->bytes)
    return COMPARE(b->bytes, a->bytes);
  return a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->context->id, b->context->id);
}

GArray *find_findings(const struct profile *profile) {
  GArray *findings = NEW_ARRAY(struct finding);
  g_array_set_clear_func(findings, clear_finding);
  for (size_t i = 0; i < finding_kind_count; i++) {
    const struct finding_kind *kind = &finding_kinds[i];
    if (kind->judge)
      judge_each(profile, kind, findings);
    else
      kind->detect(profile, kind, findings);
  }
  drop_contradictions(findings);
  choose_shares(profile, findings);
  merge_by_site(profile, findings);
  predict_savings(profile, findings);
  g_array_sort(findings, compare_findings);
  sort_out_findings(profile, findings);
  return findings;
}
