// Groups contexts by the line of the user's code that allocates, and then by its callers.
#include "analysis/sites.h"

static void free_site(void *data) {
  struct site *site = data;
  g_ptr_array_unref(site->members);
  site->sum.stack.frames = NULL; // It is borrowed from a member.
  context_free(&site->sum);
}

static bool is_same_kind(const struct context *a, const struct context *b) {
  return a->space == b->space && a->pool == b->pool && a->label == b->label &&
         a->in_driver == b->in_driver;
}

static unsigned kind_hash(const struct context *context) {
  return 31 * g_direct_hash(context->pool) + g_direct_hash(context->label);
}

static unsigned line_hash(const void *key) {
  const struct site *site = key;
  return kind_hash(&site->sum) + g_direct_hash(site->frame->function) +
         (site->frame->line ? site->frame->line : site->frame->offset);
}

static int line_equal(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  return is_same_kind(&a->sum, &b->sum) &&
         (a->frame == b->frame ||
          (a->frame->line && a->frame->line == b->frame->line && a->frame->file == b->frame->file &&
           a->frame->function == b->frame->function));
}

// These two take a site or a context.
static unsigned call_hash(const void *key) {
  const struct context *context = key;
  return user_stack_hash(&context->stack) + kind_hash(context);
}

static int call_equal(const void *left, const void *right) {
  const struct context *a = left, *b = right;
  return is_same_kind(a, b) && user_stack_equal(&a->stack, &b->stack);
}

// The `level`-th frame of the user's outwards from the site, or NULL.
static const struct frame *frame_at(const struct context *context, size_t level) {
  const struct frame *frame = level ? context_user_frame(context, level) : context_site(context);
  return frame ? frame->place : NULL;
}

// The sum takes its id, stack and variable from the largest member. It has no variable if its
// members come from different calls.
static void add_member(struct site *site, struct context *context, const struct measure *measure) {
  const struct context *largest = site->members->len ? site->members->pdata[0] : NULL;
  bool is_largest = !largest || measure_value(measure, context) > measure_value(measure, largest);
  site->has_many_calls |= largest && !user_stack_equal(&largest->stack, &context->stack);
  context_add(&site->sum, context, 0);
  g_ptr_array_add(site->members, context);
  if (is_largest) {
    site->members->pdata[site->members->len - 1] = site->members->pdata[0];
    site->members->pdata[0] = context;
    site->sum.id = context->id;
    site->sum.stack = context->stack;
    site->sum.variable = context->variable;
    site->sum.summary.variable_frame = context->summary.variable_frame;
  }
  if (site->has_many_calls)
    site->sum.variable = NULL;
}

static GPtrArray *group(const GPtrArray *contexts, GHashFunc hash, GEqualFunc equal, size_t level,
                        const struct measure *measure) {
  GPtrArray *sites = g_ptr_array_new_with_free_func(free_site);
  g_autoptr(GHashTable) known = g_hash_table_new(hash, equal);
  EACH_POINTER (struct context, context, contexts) {
    struct site key = {.sum = {.space = context->space,
                               .in_driver = context->in_driver,
                               .pool = context->pool,
                               .label = context->label,
                               .stack = context->stack},
                       .frame = frame_at(context, level)};
    if (!key.frame)
      continue;
    struct site *site = g_hash_table_lookup(known, &key);
    if (!site) {
      site = g_memdup2(&key, sizeof key);
      site->members = g_ptr_array_new();
      g_hash_table_add(known, site);
      g_ptr_array_add(sites, site);
    }
    add_member(site, context, measure);
  }
  sort_contexts(sites, measure);
  return sites;
}

GPtrArray *group_by_site(const GPtrArray *contexts, const struct measure *measure) {
  return group_by_frame(contexts, 0, measure);
}

GPtrArray *group_by_frame(const GPtrArray *contexts, size_t level, const struct measure *measure) {
  return group(contexts, line_hash, line_equal, level, measure);
}

GPtrArray *group_by_call(const GPtrArray *contexts, const struct measure *measure) {
  return group(contexts, call_hash, call_equal, 0, measure);
}

GPtrArray *sum_by_call(const GPtrArray *contexts, const struct measure *measure,
                       GPtrArray **sites) {
  g_autoptr(GHashTable) has_others = g_hash_table_new(call_hash, call_equal);
  EACH_POINTER (struct context, context, contexts)
    g_hash_table_insert(has_others, context,
                        GINT_TO_POINTER(g_hash_table_contains(has_others, context)));
  GPtrArray *sums = g_ptr_array_new();
  g_autoptr(GPtrArray) to_join = g_ptr_array_new();
  EACH_POINTER (struct context, context, contexts)
    g_ptr_array_add(g_hash_table_lookup(has_others, context) ? to_join : sums, context);
  *sites = group_by_call(to_join, measure);
  g_ptr_array_extend(sums, *sites, NULL, NULL);
  sort_contexts(sums, measure);
  return sums;
}

GPtrArray *group_by_caller(const struct site *site, const struct measure *measure) {
  const double nearly_all = 0.95 * measure_value(measure, &site->sum);
  g_autoptr(GPtrArray) members = g_ptr_array_ref(site->members);
  for (size_t level = 1;; level++) {
    GPtrArray *callers = group_by_frame(members, level, measure);
    const struct site *first = callers->len ? callers->pdata[0] : NULL;
    if (!first || measure_value(measure, &first->sum) < nearly_all)
      return callers;
    g_ptr_array_unref(members);
    members = g_ptr_array_ref(first->members);
    g_ptr_array_unref(callers);
  }
}
