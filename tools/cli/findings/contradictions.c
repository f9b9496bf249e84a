// Keeps a block from getting two pieces of advice that cannot both be followed.
#include "findings/kinds.h"

// Each kind, and those that it overrules. Memory that should go need not be kept, moved or shrunk;
// but it may have to stay if a read is missing, and can then still be freed sooner. Memory that
// should be kept for reuse should not also be held for less time, nor one that should be freed or shrunk moved.
static const struct {
  const char *kind, *overruled[12];
} rules[] = {
    {"unused",
     {"churn", "placement", "cold", "overallocated", "early-alloc", "late-free", "idle",
      "uncoalesced", "cold-field"}},
    {"never-read",
     {"churn", "placement", "cold", "overallocated", "early-alloc", "idle", "uncoalesced",
      "cold-field"}},
    {"churn", {"cold", "early-alloc", "late-free", "idle"}},
    {"late-free", {"cold"}},
    {"idle", {"cold"}},
    {"overallocated", {"cold"}},
};

static size_t context_count(const struct finding *finding) {
  return finding->contexts ? finding->contexts->len : 1;
}

static void *context_at(const struct finding *finding, size_t index) {
  return finding->contexts ? finding->contexts->pdata[index] : (void *)finding->context;
}

static void apply_rule(GArray *findings, const char *kind, const char *const *overruled) {
  g_autoptr(GHashTable) contexts = g_hash_table_new(NULL, NULL);
  EACH (struct finding, finding, findings)
    for (size_t i = 0; g_str_equal(finding->kind->name, kind) && i < context_count(finding); i++)
      g_hash_table_add(contexts, context_at(finding, i));
  g_autofree bool *kept = g_new(bool, findings->len);
  for (size_t i = 0; i < findings->len; i++) {
    const struct finding *finding = &g_array_index(findings, struct finding, i);
    kept[i] = !g_hash_table_contains(contexts, finding->context) ||
              !g_strv_contains(overruled, finding->kind->name);
  }
  keep_findings(findings, kept);
}

void drop_contradictions(GArray *findings) {
  for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
    apply_rule(findings, rules[i].kind, rules[i].overruled);
}

// The recipient is no longer allocated, and the donor must stay as it is until both are done.
bool contradicts_share(const struct finding *share, const struct finding *other) {
  if (other == share || other->change == CHANGE_NOTHING)
    return false;
  return other->context == share->context ||
         (other->context == share->other && other->change != CHANGE_START_LATER);
}
