// Matches the contexts of two profiles by function, so that lines that moved still match.
//
// Contexts whose stacks pass through the same functions form a family. If it has as many members
// in both profiles they are paired in source order; otherwise each side is summed.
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
  g_string_printf(key, "%d %d %s", context->space, context->in_driver, context->pool);
  bool is_users = stack_user_frame(&context->stack);
  for (size_t i = 0; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    if (!is_users || !frame->in_library)
      g_string_append(g_string_append_c(key, '\n'), frame->function->brief);
  }
  return g_string_free(key, false);
}

static int compare_source_order(const void *left, const void *right) {
  const struct stack *a = &(*(struct context *const *)left)->stack;
  const struct stack *b = &(*(struct context *const *)right)->stack;
  for (size_t i = a->depth, j = b->depth; i && j;) {
    const struct frame *x = a->frames[--i], *y = b->frames[--j];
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
                             .stack = context->stack};
  }
  side->totals = totals;
  side->leaks = leaks ? leaks : g_new0(struct prof_leaks, 1);
  side->leaks->bytes[PROF_DEFINITELY] += lost_bytes(context);
  side->leaks->blocks[PROF_DEFINITELY] += lost_blocks(context);
}

static void add_pairs(GArray *pairs, const struct family *family) {
  bool one_to_one = family->sides[0]->len == family->sides[1]->len;
  size_t first = pairs->len;
  g_array_set_size(pairs, first + (one_to_one ? family->sides[0]->len : 1));
  for (int side = 0; side < 2; side++) {
    g_ptr_array_sort(family->sides[side], compare_source_order);
    uint64_t largest = 0;
    for (size_t i = 0; i < family->sides[side]->len; i++) {
      struct pair *pair = &g_array_index(pairs, struct pair, first + (one_to_one ? i : 0));
      largest = one_to_one ? 0 : largest;
      add_to_side(&pair->sides[side], family->sides[side]->pdata[i], &largest);
    }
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
