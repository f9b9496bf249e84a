// Peels wrappers off the stacks from the inside, one layer at a time. A function that allocates
// through a container owns the block, and so ends the chain.
#include "analysis/wrappers.h"

#include "support/message.h"

#include <string.h>

// A wrapper may try twice, or have one line for malloc and one for realloc.
enum { MAX_LAYERS = 8, MAX_WRAPPER_LINES = 2 };

// What the stacks that have a function as their site show of it.
struct candidate {
  const struct frame *calls[MAX_WRAPPER_LINES];
  size_t call_count;
  const struct frame *caller;
  uint64_t bytes;
  bool has_many_callers, has_many_sizes;
  bool has_other_caller; // One that is not named like malloc.
  bool is_ruled_out;
};

static bool is_named_with(const struct name *function, const char *const *words) {
  const char *scope_end = g_strrstr(function->brief, "::");
  g_autofree char *name = g_ascii_strdown(scope_end ? scope_end : function->brief, -1);
  for (; *words; words++)
    if (strstr(name, *words))
      return true;
  return false;
}

static bool is_named_like_malloc(const struct name *function) {
  static const char *const words[] = {"malloc", "calloc",  "realloc", "zalloc",       "memalign",
                                      "strdup", "strndup", "memdup",  "operator new", NULL};
  return is_named_with(function, words);
}

static bool is_wrapper(const struct name *function, const struct candidate *seen) {
  if (seen->is_ruled_out)
    return false;
  if (seen->calls[0]->has_allocator_type || is_named_like_malloc(function))
    return true;
  static const char *const words[] = {"alloc", "new", NULL};
  bool takes_size = seen->has_many_sizes &&
                    (seen->has_many_callers || is_named_with(seen->caller->function, words));
  return seen->call_count == 1 &&
         (!seen->has_other_caller || (takes_size && is_named_with(function, words)));
}

static void add_call(struct candidate *seen, const struct frame *call) {
  for (size_t i = 0; i < seen->call_count; i++)
    if (seen->calls[i]->place == call->place || (call->line && seen->calls[i]->line == call->line))
      return;
  if (seen->call_count < MAX_WRAPPER_LINES)
    seen->calls[seen->call_count++] = call;
  else
    seen->is_ruled_out = true;
}

// What lies inside a library's own malloc, such as Kokkos::kokkos_malloc, does not count.
static bool goes_through_container(const struct stack *stack, const struct frame *site) {
  bool does = false;
  for (const struct frame **frame = stack->frames; *frame != site; frame++) {
    if (is_named_like_malloc((*frame)->function))
      does = false;
    else if (!(*frame)->in_wrapper && strstr((*frame)->function->brief, "::"))
      does = true;
  }
  return does;
}

static void add_context(GHashTable *candidates, const struct context *context) {
  const struct frame *site = stack_user_frame(&context->stack), *caller = context_caller(context);
  if (!site || !*site->function->brief || context->in_driver)
    return;
  const struct prof_range *size = &context->totals.mib.size;
  struct candidate *seen = g_hash_table_lookup(candidates, site->function);
  if (!seen) {
    seen = g_new(struct candidate, 1);
    *seen = (struct candidate){.caller = caller, .bytes = size->min};
    g_hash_table_insert(candidates, (void *)site->function, seen);
  }
  add_call(seen, site);
  seen->is_ruled_out |= !caller || goes_through_container(&context->stack, site);
  if (seen->is_ruled_out)
    return;
  seen->has_many_callers |= caller->place != seen->caller->place;
  seen->has_many_sizes |= size->min != seen->bytes || size->max != seen->bytes;
  seen->has_other_caller = seen->has_other_caller || !is_named_like_malloc(caller->function);
}

static gboolean is_no_wrapper(void *function, void *candidate, void *unused) {
  (void)unused;
  return !is_wrapper(function, candidate);
}

static bool is_in_table(const struct frame *frame, void *functions) {
  return g_hash_table_contains(functions, frame->function);
}

struct pattern {
  const char *glob;
  bool has_matched;
};

static bool matches_pattern(const struct frame *frame, void *data) {
  struct pattern *pattern = data;
  const char *name = frame->function->brief, *scope_end = g_strrstr(name, "::");
  bool matches = *name && (g_pattern_match_simple(pattern->glob, name) ||
                           (scope_end && g_pattern_match_simple(pattern->glob, scope_end + 2)));
  pattern->has_matched |= matches;
  return matches;
}

static bool is_in_any_stack(const struct profile *profile, struct pattern *pattern) {
  EACH_POINTER (struct context, context, profile->contexts)
    for (size_t i = 0; i < context->stack.depth && !pattern->has_matched; i++)
      matches_pattern(context->stack.frames[i], pattern);
  return pattern->has_matched;
}

void mark_wrappers(const struct profile *profile, char **patterns) {
  for (; patterns && *patterns; patterns++) {
    struct pattern pattern = {.glob = *patterns};
    mark_wrapper_frames(matches_pattern, &pattern);
    if (!is_in_any_stack(profile, &pattern))
      warn("--wrapper %s matches no function in any stack; give a whole name, or use *", *patterns);
  }
  for (int layer = 0; layer < MAX_LAYERS; layer++) {
    g_autoptr(GHashTable) candidates = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    EACH_POINTER (struct context, context, profile->contexts)
      add_context(candidates, context);
    g_hash_table_foreach_remove(candidates, is_no_wrapper, NULL);
    if (!g_hash_table_size(candidates))
      return;
    mark_wrapper_frames(is_in_table, candidates);
  }
}
