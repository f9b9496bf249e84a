// Prints call stacks and call sites, with library frames folded so that the user's stand out.
#include "view/parts.h"

#include "view/selection.h"

enum { SHOWN_USER_FRAMES = 6, NAME_WIDTH = 60 };

static void print_full_frame(const struct frame *frame, size_t number, int indent) {
  print(frame->in_library ? DIM : PLAIN, "%*s#%-2zu %s", indent, "", number,
        *frame->function->full ? frame->function->full : "??");
  if (frame->line)
    print(LOCATION, " %s:%u", frame->file, frame->line);
  else if (*frame->module)
    print(DIM, " (%s+0x%" PRIx64 ")", frame->module, frame->offset);
  print(DIM, "%s\n", frame->inlined ? " (inlined)" : "");
}

// Of a run of library frames, the outermost is the one that the user's code called.
static void print_library_run(const struct stack *stack, size_t first, size_t end, int indent) {
  g_autofree char *outer = frame_function_text(stack->frames[end - 1]);
  g_autofree char *name = shortened(outer, NAME_WIDTH);
  print(DIM, "%*s%s", indent, "", name);
  if (first == 0 && !g_str_equal(outer, stack->frames[0]->function->brief))
    print(DIM, " ... %s", stack->frames[0]->function->brief);
  else if (first > 0 && end - first > 1)
    print(DIM, " (and %s)", counted(end - first - 1, "library frame").text);
  print(PLAIN, "\n");
}

static void print_folded_stack(const struct stack *stack, int indent) {
  bool has_user_frames = stack_user_frame(stack);
  size_t shown = 0, run_start = 0, hidden = 0;
  for (size_t i = 0; i < stack->depth; i++) {
    if (has_user_frames && stack->frames[i]->in_library)
      continue;
    if (shown == SHOWN_USER_FRAMES) {
      hidden++;
      continue;
    }
    shown++;
    if (run_start < i)
      print_library_run(stack, run_start, i, indent);
    run_start = i + 1;
    g_autofree char *text = frame_text(stack->frames[i]);
    print(shown == 1 && has_user_frames ? LOCATION : PLAIN, "%*s%s\n", indent, "", text);
  }
  if (hidden)
    print(DIM, "%*sand %s (--full-stacks)\n", indent, "", counted(hidden, "more frame").text);
}

void print_stack(const struct stack *stack, int indent) {
  if (!wants_full_stacks()) {
    print_folded_stack(stack, indent);
    return;
  }
  for (size_t i = 0; i < stack->depth; i++)
    print_full_frame(stack->frames[i], i, indent);
}

void print_stack_count(size_t stacks, int indent) {
  if (stacks > 1)
    print(PLAIN, "%*sfrom %s inside this call, the largest of which is\n", indent, "",
          counted(stacks, "stack").text);
}

struct short_text space_text(const struct context *context) {
  g_autofree char *pool = shortened(context->pool ? context->pool : "", 20);
  return short_text("%s%s%s", space_names[context->space], *pool ? " " : "", pool);
}

void print_context_stack(const struct context *context, int indent) {
  if (context->label)
    print(BOLD, "%*s%s\n", indent, "", context_name(context));
  print_stack(&context->stack, indent);
}

// First the user's callers, then the columns of the user's frames, then the library's frames.
static char *site_detail(const void *subject, size_t level) {
  enum { MOST_FRAMES = 64 };
  const struct context *context = subject;
  size_t round = level / MOST_FRAMES, index = level % MOST_FRAMES;
  if (round > 2)
    return level == 3 * MOST_FRAMES ? g_strdup_printf(" (context %" PRIu64 ")", context->id) : NULL;
  const struct frame *frame = context_user_frame(context, index);
  if (round == 2)
    frame = index < context->stack.depth ? context->stack.frames[index] : NULL;
  if (!frame)
    return g_strdup("");
  g_autofree char *text = frame_text(frame);
  if (round == 0)
    return g_strdup_printf(" < %s%s", index > 1 ? "... " : "", text);
  if (round == 1)
    return g_strdup_printf(" (column %u of line %u)", frame->column, frame->line);
  return g_strdup_printf(" (in %s)", text);
}

static char *whole_stack_text(const struct context *context) {
  GString *text = g_string_new(context_name(context));
  for (size_t i = 0; i < context->stack.depth; i++) {
    g_autofree char *frame = frame_text(context->stack.frames[i]);
    g_string_append_printf(text, "%s%s", i ? " < " : " ", frame);
  }
  return g_strchug(g_string_free(text, false));
}

void table_site(struct table *table, const struct context *context, size_t callers) {
  g_autofree char *text =
      wants_full_stacks() ? whole_stack_text(context) : context_text(context, callers);
  table_cell(table, "%s", text);
  table_distinguish(table, context, context->space, site_detail);
}

void print_site_heading(const struct site *site) {
  const struct context *sum = &site->sum;
  g_autofree char *text = context_text(sum, site->has_many_calls ? 0 : 1);
  print(BOLD, "\n%s", text);
  print(DIM, "  %s, %s in %s\n", space_text(sum).text,
        human_bytes(sum->totals.bytes_allocated).text,
        counted(sum->totals.allocs, context_noun(sum)).text);
  if (wants_full_stacks())
    print_stack(&sum->stack, 4);
}
