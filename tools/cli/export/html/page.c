// What all pages have: the document with its style and scripts, and the frames of its stacks.
#include "export/html/page.h"

#include <string.h>

extern const char html_page[], html_style[], html_common_script[];

// Writes the document from the end of one marker to the start of another. NULL is its start or end.
static void write_between(const char *from, const char *to, FILE *out) {
  const char *start = from ? strstr(html_page, from) + strlen(from) : html_page;
  fwrite(start, 1, to ? (size_t)(strstr(start, to) - start) : strlen(start), out);
}

struct page page_begin(FILE *out) {
  write_between(NULL, "@STYLE@", out);
  fputs(html_style, out);
  write_between("@STYLE@", "@DATA@", out);
  struct page page = {{.out = out, .in_html = true}, numbering_new(), numbering_new()};
  stream_begin_array(&page.stream, "spaces");
  for (int space = 0; space < PROF_SPACES; space++)
    stream_element(&page.stream, json_pack("[s s]", space_names[space], space_noun(space)));
  stream_end_array(&page.stream);
  return page;
}

// The order of the cells is that of `frames` in page/stacks.js.
static void write_frames(struct page *page) {
  stream_begin_array(&page->stream, "frames");
  EACH_POINTER (const struct frame, frame, page->frames.items) {
    g_autofree char *text = frame_text(frame);
    const struct name *name = frame->function;
    stream_element(&page->stream,
                   json_pack("[s s s I I b]", text, name->full == name->brief ? "" : name->full,
                             frame->line ? frame->file : frame->module, (json_int_t)frame->line,
                             (json_int_t)frame->column, frame->in_library));
  }
  stream_end_array(&page->stream);
}

void page_end(struct page *page, const char *script) {
  FILE *out = page->stream.out;
  write_frames(page);
  stream_end(&page->stream);
  write_between("@DATA@", "@SCRIPT@", out);
  fputs(html_common_script, out);
  fputs(script, out);
  write_between("@SCRIPT@", NULL, out);
  numbering_clear(&page->frames);
  numbering_clear(&page->shown);
}

json_t *page_frame(struct page *page, const struct frame *frame) {
  return frame ? json_integer(number_of(&page->frames, frame->place) - 1) : json_null();
}

json_t *page_shown_frame(struct page *page, const struct frame *frame) {
  if (frame && frame->line && !frame->in_library)
    number_of(&page->shown, frame->place);
  return page_frame(page, frame);
}

// The order of the cells is that of `contexts` in page/stacks.js.
json_t *page_context(struct page *page, const struct context *context, json_t *figures) {
  json_t *stack = json_array(), *names = json_object();
  for (size_t i = 0; i < context->stack.depth; i++)
    json_array_append_new(stack, page_frame(page, context->stack.frames[i]));
  put_text(names, "pool", context->pool);
  put_text(names, "variable", context_name(context));
  if (context->in_driver)
    put_count(names, "driver", true);
  if (context_variable_frame(context) != context_site(context))
    json_object_set_new(names, "home", page_shown_frame(page, context_variable_frame(context)));
  return json_pack("[i o o o o]", context->space, page_shown_frame(page, context_site(context)),
                   stack, names, figures);
}
