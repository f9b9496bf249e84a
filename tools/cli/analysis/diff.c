// Matches the contexts of two profiles by function, so that lines that moved still match.
//
// Contexts whose stacks pass through the same functions form a family. Its members are paired in
// source order if both profiles have as many. If not, those with equal totals are paired
// first, and what then cannot be told apart is summed.
#include "analysis/diff.h"

struct family {
  GPtrArray *sides[2];
};

static void free_family(void *data) {
  struct family *family = data;
  g_ptr_array_unref(family->sides[0]);
  g_ptr_array_unref(family->sides[1]);
  g_free(family);
}

// Library frames are left out: they come and go with inlining and with the library's version.
// Brief names let a function change its parameters.
static char *family_key(const struct context *context) {
  GString *key = g_string_new(NULL);
  g_string_printf(key, "%d %d %s\n%s", context->space, context->in_driver, context->pool,
                  context->label ? context->label : "");
  bool has_user_frames = stack_user_frame(&context->stack);
  for (size_t i = 0; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    if (!has_user_frames || !frame->in_library)
      g_string_append(g_string_append_c(key, '\n'), frame->function->brief);
  }
  return g_string_free(key, false);
}

// Compares from the outermost frame inwards.
static int compare_source_order(const void *left, const void *right) {
  const struct stack *a = &(*(struct context *const *)left)->stack;
  const struct stack *b = &(*(struct context *const *)right)->stack;
  for (size_t i = 1; i <= MIN(a->depth, b->depth); i++) {
    const struct frame *x = a->frames[a->depth - i], *y = b->frames[b->depth - i];
    if (x->place == y->place)
      continue;
    if (x->line != y->line)
      return COMPARE(x->line, y->line);
    return x->column != y->column ? COMPARE(x->column, y->column) : COMPARE(x->offset, y->offset);
  }
  return 0;
}

// The sum is shown under the stack of its largest member.
static void add_to_side(struct context *side, const struct context *context, uint64_t *largest) {
  struct prof_totals totals = side->totals;
  totals_add(&totals, &context->totals);
  struct prof_leaks *leaks = side->leaks;
  if (context->totals.bytes_allocated >= *largest) {
    *largest = context->totals.bytes_allocated;
    *side = (struct context){.id = context->id,
                             .space = context->space,
                             .in_driver = context->in_driver,
                             .pool = context->pool,
                             .label = context->label,
                             .stack = context->stack};
  }
  side->totals = totals;
  side->leaks = leaks ? leaks : g_new0(struct prof_leaks, 1);
  side->leaks->bytes[PROF_DEFINITELY] += lost_bytes(context);
  side->leaks->blocks[PROF_DEFINITELY] += lost_blocks(context);
}

static void add_pair(GArray *pairs, const struct context *before, const struct context *after) {
  g_array_set_size(pairs, pairs->len + 1);
  struct pair *pair = LAST(struct pair, pairs);
  if (before)
    add_to_side(&pair->sides[0], before, &(uint64_t){0});
  if (after)
    add_to_side(&pair->sides[1], after, &(uint64_t){0});
}

static int compare_figures(const void *left, const void *right) {
  const struct prof_totals *a = &(*(struct context *const *)left)->totals;
  const struct prof_totals *b = &(*(struct context *const *)right)->totals;
  return a->allocs != b->allocs ? COMPARE(a->allocs, b->allocs)
                                : COMPARE(a->bytes_allocated, b->bytes_allocated);
}

// Pairs the contexts whose totals are equal on both sides, and takes them out of the family.
static void pair_unchanged(GArray *pairs, struct family *family) {
  g_autoptr(GPtrArray) before = family->sides[0];
  g_autoptr(GPtrArray) after = family->sides[1];
  g_ptr_array_sort(before, compare_figures);
  g_ptr_array_sort(after, compare_figures);
  *family = (struct family){{g_ptr_array_new(), g_ptr_array_new()}};
  size_t i = 0, j = 0;
  while (i < before->len && j < after->len) {
    int order = compare_figures(&before->pdata[i], &after->pdata[j]);
    if (order < 0)
      g_ptr_array_add(family->sides[0], before->pdata[i++]);
    else if (order > 0)
      g_ptr_array_add(family->sides[1], after->pdata[j++]);
    else
      add_pair(pairs, before->pdata[i++], after->pdata[j++]);
  }
  for (; i < before->len; i++)
    g_ptr_array_add(family->sides[0], before->pdata[i]);
  for (; j < after->len; j++)
    g_ptr_array_add(family->sides[1], after->pdata[j]);
}

static void sort_in_source_order(struct family *family) {
  g_ptr_array_sort(family->sides[0], compare_source_order);
  g_ptr_array_sort(family->sides[1], compare_source_order);
}

static void add_pairs(GArray *pairs, struct family *family) {
  sort_in_source_order(family);
  if (family->sides[0]->len != family->sides[1]->len) {
    pair_unchanged(pairs, family);
    sort_in_source_order(family);
  }
  const GPtrArray *before = family->sides[0], *after = family->sides[1];
  if (before->len == after->len || !before->len || !after->len) {
    for (size_t i = 0; i < MAX(before->len, after->len); i++)
      add_pair(pairs, before->len ? before->pdata[i] : NULL, after->len ? after->pdata[i] : NULL);
    return;
  }
  add_pair(pairs, NULL, NULL);
  for (int side = 0; side < 2; side++) {
    uint64_t largest = 0;
    EACH_POINTER (struct context, context, family->sides[side])
      add_to_side(&LAST(struct pair, pairs)->sides[side], context, &largest);
  }
}

static void clear_pair(void *element) {
  struct pair *pair = element;
  g_free(pair->sides[0].leaks);
  g_free(pair->sides[1].leaks);
}

GArray *match_contexts(const struct profile *before, const struct profile *after) {
  g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func(free_family);
  for (int side = 0; side < 2; side++) {
    EACH_POINTER (struct context, context, (side ? after : before)->contexts) {
      g_autofree char *key = family_key(context);
      struct family *family = g_hash_table_lookup(by_key, key);
      if (!family) {
        family = g_new(struct family, 1);
        *family = (struct family){{g_ptr_array_new(), g_ptr_array_new()}};
        g_hash_table_insert(by_key, g_steal_pointer(&key), family);
        g_ptr_array_add(families, family);
      }
      g_ptr_array_add(family->sides[side], context);
    }
  }
  GArray *pairs = NEW_ARRAY(struct pair);
  g_array_set_clear_func(pairs, clear_pair);
  EACH_POINTER (struct family, family, families)
    add_pairs(pairs, family);
  return pairs;
}

const struct context *shown_side(const struct pair *pair) {
  return pair->sides[1].stack.depth ? &pair->sides[1] : &pair->sides[0];
}

const char *presence_text(const struct pair *pair) {
  if (!pair->sides[0].stack.depth)
    return "new";
  return pair->sides[1].stack.depth ? "" : "gone";
}

bool pair_is_known(const struct pair *pair, const struct measure *measure) {
  return measure != &measures[MEASURE_ACCESSES] ||
         (has_accesses(&pair->sides[0]) && has_accesses(&pair->sides[1]));
}

static uint64_t sum_over(const struct profile *profile, const struct measure *measure) {
  uint64_t sum = 0;
  EACH_POINTER (struct context, context, profile->contexts)
    sum += context->space == PROF_POOL || context->space == PROF_SHARED
               ? 0
               : measure_value(measure, context);
  return sum;
}

bool both_measured(struct profile *const *sides, enum measure_id id) {
  if (id != MEASURE_LOST && id != MEASURE_ACCESSES)
    return true;
  enum prof_measured needed = id == MEASURE_LOST ? PROF_HAS_LEAKS : PROF_HAS_HOST_ACCESSES;
  return profile_count_measured(sides[0], needed) && profile_count_measured(sides[1], needed);
}

// Mappings, OpenCL objects and a driver's own blocks never have counts, in either profile.
static bool has_all_accesses(const struct profile *profile) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (!has_accesses(context) && !context->in_driver && context->space != PROF_MAPPED &&
        context->space != PROF_OPENCL)
      return false;
  return true;
}

static void add_total(GArray *totals, struct total_pair total) {
  if (total.values[0] || total.values[1])
    g_array_append_val(totals, total);
}

GArray *compare_totals(struct profile *const *sides) {
  static const enum measure_id ids[] = {MEASURE_ALLOCS, MEASURE_BYTES, MEASURE_ACCESSES,
                                        MEASURE_LIVE, MEASURE_LOST};
  GArray *totals = NEW_ARRAY(struct total_pair);
  for (int space = 0; space < PROF_SPACES; space++)
    add_total(totals,
              (struct total_pair){short_text("%s peak", space_names[space]),
                                  &measures[MEASURE_PEAK],
                                  {sides[0]->peaks[space].bytes, sides[1]->peaks[space].bytes}});
  for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
    const struct measure *measure = &measures[ids[i]];
    bool is_whole =
        ids[i] != MEASURE_ACCESSES || (has_all_accesses(sides[0]) && has_all_accesses(sides[1]));
    if (is_whole && both_measured(sides, ids[i]))
      add_total(totals,
                (struct total_pair){short_text("%s", measure->heading),
                                    measure,
                                    {sum_over(sides[0], measure), sum_over(sides[1], measure)}});
  }
  return totals;
}
