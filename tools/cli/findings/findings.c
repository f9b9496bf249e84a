// The table of finding kinds, and their ranking.
#include "findings/findings.h"

const struct finding_kind finding_kinds[] = {
    {"double-free", SEVERITY_ERROR, "A block was freed twice.", detect_faults},
    {"use-after-free", SEVERITY_ERROR, "A block was used after it was freed.", detect_faults},
    {"invalid-write", SEVERITY_ERROR, "A write went outside its block.", detect_faults},
    {"invalid-read", SEVERITY_ERROR, "A read went outside its block.", detect_faults},
    {"leak", SEVERITY_WARNING, "Nothing pointed to these blocks at exit.", detect_leaks},
    {"growth", SEVERITY_WARNING, "Live memory from this call site grows steadily.", detect_growth},
};
const size_t finding_kind_count = G_N_ELEMENTS(finding_kinds);

static void clear_finding(void *element) {
  struct finding *finding = element;
  g_free(finding->evidence);
  g_free(finding->advice);
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *a = left, *b = right;
  if (a->kind->severity != b->kind->severity)
    return COMPARE(a->kind->severity, b->kind->severity);
  return COMPARE(b->bytes, a->bytes);
}

GArray *find_findings(const struct profile *profile) {
  GArray *findings = NEW_ARRAY(struct finding);
  g_array_set_clear_func(findings, clear_finding);
  for (size_t i = 0; i < finding_kind_count; i++)
    finding_kinds[i].detect(profile, &finding_kinds[i], findings);
  g_array_sort(findings, compare_findings);
  return findings;
}
