// Sums the leak scan's results, and groups them by the call that is to blame.
#include "analysis/leaks.h"

#include "analysis/owners.h"

const char *const leak_kind_keys[LEAK_KINDS] = {"definitely", "indirectly", "possibly", "reachable",
                                                "suppressed"};
const char *const leak_kind_names[LEAK_KINDS] = {"definitely lost", "indirectly lost",
                                                 "possibly lost", "still reachable", "suppressed"};

void leak_totals_add(struct leak_totals *sum, const struct context *context) {
  for (int kind = 0; context->leaks && kind < PROF_LEAK_KINDS; kind++) {
    bool suppressed = is_suppressed(context) && kind != PROF_REACHABLE;
    struct amount *amount = &sum->kinds[suppressed ? LEAK_SUPPRESSED : kind];
    amount->bytes += context->leaks->bytes[kind];
    amount->blocks += context->leaks->blocks[kind];
  }
  if (context->leaks)
    amount_add(&sum->kinds[LEAK_SUPPRESSED], (struct amount){context->leaks->suppressed_bytes,
                                                             context->leaks->suppressed_blocks});
}

struct leak_totals leak_totals(const struct profile *profile) {
  struct leak_totals totals = {0};
  EACH_POINTER (struct context, context, profile->contexts)
    leak_totals_add(&totals, context);
  return totals;
}

bool has_leak_scan(const struct profile *profile) {
  return profile_count_measured(profile, PROF_HAS_LEAKS) > 0;
}

size_t count_unscanned(const struct profile *profile) {
  size_t count = 0;
  EACH (struct process, process, profile->processes)
    count +=
        !(process->figures.measured & PROF_HAS_LEAKS) && process->figures.ending != PROF_EXECED;
  return count;
}

static struct amount sum_up_to(const struct leak_totals *totals, enum prof_leak_kind last) {
  struct amount sum = {0};
  for (unsigned kind = 0; kind <= last; kind++) {
    sum.bytes += totals->kinds[kind].bytes;
    sum.blocks += totals->kinds[kind].blocks;
  }
  return sum;
}

// 2 for lost, 1 for possibly lost, and 0 for reachable.
static int leak_rank(const struct leak *leak) {
  if (sum_up_to(&leak->own, PROF_INDIRECTLY).blocks)
    return 2;
  return sum_up_to(&leak->own, PROF_POSSIBLY).blocks ? 1 : 0;
}

static int compare_leaks(const void *left, const void *right) {
  const struct leak *a = left, *b = right;
  if (a->in_user_code != b->in_user_code)
    return b->in_user_code - a->in_user_code;
  if (leak_rank(a) != leak_rank(b))
    return leak_rank(b) - leak_rank(a);
  enum prof_leak_kind last = leak_rank(a) ? PROF_POSSIBLY : PROF_REACHABLE;
  struct amount in_a = sum_up_to(&a->own, last), in_b = sum_up_to(&b->own, last);
  in_a.bytes += a->in_driver.bytes;
  in_b.bytes += b->in_driver.bytes;
  return in_a.bytes != in_b.bytes ? COMPARE(in_b.bytes, in_a.bytes)
                                  : COMPARE(in_b.blocks, in_a.blocks);
}

// Adds a context that has blocks of a kind up to `last`. `numbers` maps the user's frames of a
// stack to the position of its leak, counted from 1.
static void add_leak(GArray *leaks, GHashTable *numbers, const struct context *context,
                     enum prof_leak_kind last) {
  struct leak leak = {.context = context,
                      .stacks = 1,
                      .in_user_code = !context->in_driver && stack_user_frame(&context->stack) &&
                                      !is_runtimes_own(context)};
  leak_totals_add(&leak.own, context);
  if (!sum_up_to(&leak.own, last).blocks)
    return;
  unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &context->stack));
  struct leak *same = number ? &g_array_index(leaks, struct leak, number - 1) : NULL;
  if (same && same->context->space == context->space && same->context->label == context->label &&
      same->in_user_code == leak.in_user_code) {
    leak_totals_add(&same->own, context);
    same->stacks++;
    if (lost_bytes(context) > lost_bytes(same->context))
      same->context = context;
    return;
  }
  g_array_append_val(leaks, leak);
  if (!context->in_driver)
    g_hash_table_insert(numbers, (void *)&context->stack, GUINT_TO_POINTER(leaks->len));
}

struct amount leak_lost(const struct leak *leak) {
  return sum_up_to(&leak->own, PROF_INDIRECTLY);
}

GArray *find_leaks(const struct profile *profile, enum prof_leak_kind last) {
  GArray *leaks = NEW_ARRAY(struct leak);
  g_autoptr(GHashTable) numbers = g_hash_table_new(user_stack_hash, user_stack_equal);
  EACH_POINTER (struct context, context, profile->contexts)
    if (!context->in_driver)
      add_leak(leaks, numbers, context, last);

  // All that a driver holds for a leaked handle is the handle's cost, reachable or not.
  EACH_POINTER (struct context, context, profile->contexts) {
    if (!context->in_driver)
      continue;
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &context->stack));
    if (number)
      amount_add(&g_array_index(leaks, struct leak, number - 1).in_driver,
                 (struct amount){context->totals.live_bytes, context->totals.live_blocks});
    else
      add_leak(leaks, numbers, context, last);
  }
  g_array_sort(leaks, compare_leaks);
  return leaks;
}
