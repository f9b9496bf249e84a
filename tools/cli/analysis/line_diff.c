// Matches the lines of two profiles, by their function and their distance from its start.
#include "analysis/line_diff.h"

typedef bool context_filter(const struct context *);

static bool has_all_lines(const struct profile *profile, enum side side,
                          context_filter *is_chosen) {
  if (side == SIDE_HOST &&
      profile_count_measured(profile, PROF_HAS_HOST_DETAIL) < profile->processes->len)
    return false;
  EACH_POINTER (struct context, context, profile->contexts)
    if (is_chosen(context) && context->space != PROF_SHARED && context_traffic(context, side) &&
        !(has_sites(context, side) && has_whole_traffic(context, side)))
      return false;
  return true;
}

static struct line_pair *pair_for(GHashTable *pairs, const struct line_use *use) {
  const struct frame *frame = use->frame;
  char *key = g_strdup_printf("%d %u %s", use->side,
                              frame && frame->line ? frame->line - frame->function_line + 1 : 0,
                              frame ? frame->function->brief : "");
  struct line_pair *pair = g_hash_table_lookup(pairs, key);
  if (pair) {
    g_free(key);
    return pair;
  }
  pair = g_new0(struct line_pair, 1);
  g_hash_table_insert(pairs, key, pair);
  return pair;
}

static uint64_t change_of(const struct line_pair *pair) {
  return MAX(pair->bytes[0], pair->bytes[1]) - MIN(pair->bytes[0], pair->bytes[1]);
}

static int compare_changes(const void *left, const void *right) {
  const struct line_pair *a = left, *b = right;
  if (change_of(a) != change_of(b))
    return COMPARE(change_of(b), change_of(a));
  return compare_lines(&(struct line_use){.frame = a->frame},
                       &(struct line_use){.frame = b->frame});
}

GArray *changed_lines(const struct profile *before, const struct profile *after,
                      context_filter *is_chosen) {
  g_autoptr(GHashTable) pairs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (int which = 0; which < 2; which++) {
    g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
    EACH_POINTER (struct context, context, (which ? after : before)->contexts)
      if (is_chosen(context) && context->space != PROF_POOL && context->space != PROF_SHARED)
        add_line_uses(uses, context, NULL);
    EACH (struct line_use, use, uses) {
      struct line_pair *pair = pair_for(pairs, use);
      pair->frame = use->frame;
      pair->side = use->side;
      pair->bytes[which] += traffic_bytes(&use->counts.traffic);
    }
  }
  bool is_known[SIDES];
  for (int side = 0; side < SIDES; side++)
    is_known[side] =
        has_all_lines(before, side, is_chosen) && has_all_lines(after, side, is_chosen);
  GArray *changed = NEW_ARRAY(struct line_pair);
  GHashTableIter all;
  g_hash_table_iter_init(&all, pairs);
  for (struct line_pair *pair; g_hash_table_iter_next(&all, NULL, (void **)&pair);)
    if (is_known[pair->side] && change_of(pair))
      g_array_append_val(changed, *pair);
  g_array_sort(changed, compare_changes);
  return changed;
}
