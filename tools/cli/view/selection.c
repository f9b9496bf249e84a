// The options that choose which contexts a command shows, and how many.
#include "view/selection.h"

#include "support/message.h"

#include <string.h>

static char *space, *match;
static int top = INT_MIN; // Until --top is given.
static gboolean full_stacks;

const GOptionEntry selection_options[] = {
    {"space", 0, 0, G_OPTION_ARG_FILENAME, &space,
     "Only host, device, managed, pinned, pool, opencl, mapped, symbol or shared memory.", "SPACE"},
    {"match", 0, 0, G_OPTION_ARG_FILENAME, &match,
     "Only stacks with TEXT in their label, a function, a library, or a FILE:LINE.", "TEXT"},
    {"top", 'n', 0, G_OPTION_ARG_INT, &top, "Show N rows of each list; 0 shows all.", "N"},
    {"full-stacks", 0, 0, G_OPTION_ARG_NONE, &full_stacks,
     "Show every frame, with whole names and paths.", NULL},
    {0},
};

bool has_filter(void) {
  return space || match;
}

enum prof_space selected_space(void) {
  static enum prof_space chosen = PROF_SPACES;
  if (space && chosen == PROF_SPACES)
    chosen = choose("--space", space, space_names, PROF_SPACES);
  return chosen;
}

static bool frame_matches(const struct frame *frame) {
  if (strstr(frame->function->full, match) || strstr(frame->function->brief, match) ||
      strstr(frame->file, match) || strstr(basename(frame->module), match))
    return true;
  if (!strchr(match, ':'))
    return false;
  g_autofree char *location = g_strdup_printf("%s:%u", frame->file, frame->line);
  return g_str_has_suffix(location, match);
}

bool is_selected(const struct context *context) {
  if (space && context->space != selected_space())
    return false;
  if (!match || (context->label && strstr(context->label, match)))
    return true;
  for (size_t i = 0; i < context->stack.depth; i++)
    if (frame_matches(context->stack.frames[i]))
      return true;
  return false;
}

GPtrArray *selected_contexts(const struct profile *profile) {
  GPtrArray *contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (is_selected(context))
      g_ptr_array_add(contexts, context);
  return contexts;
}

size_t row_limit(size_t default_rows) {
  if (top == INT_MIN)
    return default_rows;
  if (top < 0)
    fail("--top does not take %d; give a number of rows, or 0 for all", top);
  return top ? (size_t)top : SIZE_MAX;
}

void print_omitted(size_t count, size_t limit, const char *noun) {
  if (count > limit)
    print(DIM, "  and %s (--top 0 shows all)\n",
          counted(count - limit, short_text("more %s", noun).text).text);
}

bool wants_full_stacks(void) {
  return full_stacks;
}

const struct measure *choose_measure(const char *name) {
  const char *names[MEASURES];
  for (int i = 0; i < MEASURES; i++)
    names[i] = measures[i].name;
  return &measures[choose("--sort", name, names, MEASURES)];
}

char *list_measures(void) {
  GString *list = g_string_new(NULL);
  for (int i = 0; i < MEASURES; i++)
    g_string_append_printf(list, "%s\t%s\n", measures[i].name, measures[i].meaning);
  return g_string_free(list, false);
}
