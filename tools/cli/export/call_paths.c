// Turns contexts into call paths, and writes them.
#include "export/call_paths.h"

#include "abi/call_paths.h"

bool is_compiled_call(const struct frame *frame) {
  return frame->line && frame->function_line && *frame->function->linkage &&
         !is_library_binary(frame->module);
}

static struct path_call call_of(const struct frame *frame) {
  const char *name = frame->function->linkage;
  return (struct path_call){
      {name, name + strlen(name)}, (frame->line - frame->function_line) & 0xffff, frame->column};
}

static void clear_path(void *path) {
  g_array_unref(((struct context_path *)path)->calls);
}

GArray *new_context_paths(void) {
  GArray *paths = NEW_ARRAY(struct context_path);
  g_array_set_clear_func(paths, clear_path);
  return paths;
}

void add_context_path(GArray *paths, const struct context *context, bool is_chosen) {
  struct context_path path = {context, is_chosen, NEW_ARRAY(struct listed_call)};
  for (size_t i = 1; i < context->stack.depth; i++) {
    const struct frame *frame = context->stack.frames[i];
    if (is_compiled_call(frame))
      g_array_append_vals(path.calls, &(struct listed_call){path_call_key(call_of(frame)), frame},
                          1);
  }
  g_array_append_val(paths, path);
}

static uint64_t key_at(const struct context_path *path, size_t index) {
  return g_array_index(path->calls, struct listed_call, index).key;
}

size_t common_calls(const struct context_path *a, const struct context_path *b) {
  size_t count = 0;
  while (count < MIN(a->calls->len, b->calls->len) && key_at(a, count) == key_at(b, count))
    count++;
  return count;
}

static int compare_paths(const void *left, const void *right) {
  const struct context_path *a = left, *b = right;
  size_t common = common_calls(a, b);
  if (common == MIN(a->calls->len, b->calls->len))
    return COMPARE(a->calls->len, b->calls->len);
  return COMPARE(key_at(a, common), key_at(b, common));
}

void sort_context_paths(GArray *paths) {
  g_array_sort(paths, compare_paths);
}

void write_path_line(FILE *out, const char *kind, uint64_t bytes, const struct listed_call *calls,
                     size_t count, const char *description) {
  fprintf(out, "%s %" PRIu64, kind, bytes);
  for (size_t i = 0; i < count; i++) {
    struct path_call call = call_of(calls[i].frame);
    fputc(' ', out);
    for (const char *c = call.function.start; c < call.function.end; c++)
      fputc(path_character(*c), out);
    fprintf(out, "+%u:%u", call.line, call.column);
  }
  g_autofree char *text = printable(description);
  fprintf(out, " ; %s\n", text);
}
