// Groups contexts by the line of the user's code that allocates, and then by its callers.
#include "analysis/sites.h"

static void free_site(void *data) {
  struct site *site = data;
  g_ptr_array_unref(site->members);
  context_free(&site->sum);
}

static unsigned site_hash(const void *key) {
  const struct site *site = key;
  return g_direct_hash(site->frame) / sizeof(void *) + site->sum.space;
}

static int site_equal(const void *left, const void *right) {
  const struct site *a = left, *b = right;
  return a->frame == b->frame && a->sum.space == b->sum.space && a->sum.pool == b->sum.pool &&
         a->sum.in_driver == b->sum.in_driver;
}

// The `level`-th frame of the user's outwards from the site, or NULL.
static const struct frame *frame_at(const struct context *context, size_t level) {
  if (!level)
    return context_site(context)->place;
  for (size_t i = 0; i < context->stack.depth; i++)
    if (!context->stack.frames[i]->in_library && level-- == 0)
      return context->stack.frames[i]->place;
  return NULL;
}

static GPtrArray *group_at(const GPtrArray *contexts, size_t level, const struct measure *measure) {
  GPtrArray *sites = g_ptr_array_new_with_free_func(free_site);
  g_autoptr(GHashTable) known = g_hash_table_new(site_hash, site_equal);
  EACH_POINTER (struct context, context, contexts) {
    struct site like = {.sum = {.id = context->id,
                                .space = context->space,
                                .in_driver = context->in_driver,
                                .pool = context->pool},
                        .frame = frame_at(context, level)};
    struct site *site = like.frame ? g_hash_table_lookup(known, &like) : NULL;
    if (like.frame && !site) {
      site = g_memdup2(&like, sizeof like);
      site->sum.stack = stack_copy(&context->stack);
      site->members = g_ptr_array_new();
      g_hash_table_add(known, site);
      g_ptr_array_add(sites, site);
    }
    if (site) {
      context_add(&site->sum, context, 0);
      g_ptr_array_add(site->members, context);
      site->sum.variable = site->members->len == 1 ? context->variable : NULL;
    }
  }
  sort_contexts(sites, measure);
  return sites;
}

GPtrArray *group_by_site(const GPtrArray *contexts, const struct measure *measure) {
  return group_at(contexts, 0, measure);
}

GPtrArray *group_by_caller(const struct site *site, const struct measure *measure) {
  const double nearly_all = 0.95 * measure_value(measure, &site->sum);
  g_autoptr(GPtrArray) members = g_ptr_array_ref(site->members);
  for (size_t level = 1;; level++) {
    GPtrArray *callers = group_at(members, level, measure);
    const struct site *first = callers->len ? callers->pdata[0] : NULL;
    if (!first || measure_value(measure, &first->sum) < nearly_all)
      return callers;
    g_ptr_array_unref(members);
    members = g_ptr_array_ref(first->members);
    g_ptr_array_unref(callers);
  }
}
