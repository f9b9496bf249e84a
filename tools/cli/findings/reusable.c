// Finds buffers that could use the memory of another, which is still held after its last use.
#include "findings/kinds.h"

// Pairs are sought among the largest only, as that takes quadratic time.
enum { MAX_CANDIDATES = 1000 };

static bool is_candidate(const struct profile *profile, const struct context *context) {
  // A buffer that nothing reads should be removed, not shared.
  return is_worth_advice(context) && knows_timeline(profile, context) &&
         context->usage->blocks == profile->processes->len && context->usage->used_blocks &&
         (context->totals.device.reads || context->totals.copied_out);
}

static int larger_first(const void *left, const void *right) {
  const struct context *a = *(void *const *)left, *b = *(void *const *)right;
  return COMPARE(b->usage->held_bytes, a->usage->held_bytes);
}

// A profile from before streams were recorded cannot tell; the advice then says so.
static bool is_ordered(const struct prof_usage *first, const struct prof_usage *second) {
  bool in_one_stream = first->stream == second->stream &&
                       !((first->flags | second->flags) & PROF_USE_SEVERAL_STREAMS);
  return in_one_stream || first->finished_at < second->first_use_at;
}

static bool can_donate(const struct context *donor, const struct context *recipient) {
  const struct prof_usage *from = donor->usage, *to = recipient->usage;
  return donor->space == recipient->space && from->devices == to->devices &&
         donor->totals.mib.size.min >= recipient->totals.mib.size.max &&
         from->last_use_at < to->first_use_at && to->first_use_at < from->closed_at &&
         is_ordered(from, to);
}

// The best donor is the smallest, and then the one whose last use is earliest.
static bool is_better(const struct context *donor, const struct context *best) {
  return !best || donor->usage->held_bytes < best->usage->held_bytes ||
         donor->usage->last_use_at < best->usage->last_use_at;
}

void detect_reusable(const struct profile *profile, const struct finding_kind *kind,
                     GArray *findings) {
  g_autoptr(GPtrArray) candidates = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (is_candidate(profile, context))
      g_ptr_array_add(candidates, context);
  g_ptr_array_sort(candidates, larger_first);
  g_ptr_array_set_size(candidates, MIN(candidates->len, MAX_CANDIDATES));

  // Each is in one pair at most, so that all the advice can be followed together.
  g_autoptr(GHashTable) paired = g_hash_table_new(NULL, NULL);
  EACH_POINTER (struct context, recipient, candidates) {
    struct context *best = NULL;
    EACH_POINTER (struct context, donor, candidates)
      if (can_donate(donor, recipient) && is_better(donor, best) &&
          !g_hash_table_contains(paired, donor))
        best = donor;
    if (!best || !g_hash_table_add(paired, recipient))
      continue;
    g_hash_table_add(paired, best);
    g_autofree char *donor = context_text(best, 1);
    struct finding finding = {
        .kind = kind,
        .context = recipient,
        .other = best,
        .bytes = recipient->totals.peak_bytes,
        .change = CHANGE_SHARE,
        .evidence = g_strdup_printf("%s, first used after the last use of the buffer from %s",
                                    amount_text(recipient).text, donor),
        .advice = g_strconcat("use that buffer for both",
                              best->usage->stream ? "" : ", if neither is in use on another stream",
                              NULL),
    };
    g_array_append_val(findings, finding);
  }
}
