// Writes the source lines around the frames that the page shows.
#include "export/html/page.h"
#include "source_lookup/questions.h"
#include "support/lines.h"

#include <string.h>

enum { MAX_PLACES = 10000, LINES_AROUND = 3, LINE_WIDTH = 160 };

static int compare_places(const void *left, const void *right) {
  const struct frame *a = *(struct frame *const *)left, *b = *(struct frame *const *)right;
  return a->file != b->file ? strcmp(a->file, b->file) : COMPARE(a->line, b->line);
}

// The frames are of one file, in order of line. Returns the texts by line number.
static json_t *lines_around(const struct frame *const *frames, size_t count, char **lines) {
  json_t *texts = json_object();
  size_t next = 1, line_count = g_strv_length(lines);
  for (size_t i = 0; i < count; i++) {
    size_t line = frames[i]->line;
    next = MAX(next, line - MIN(line, LINES_AROUND));
    for (; next <= MIN(line + LINES_AROUND, line_count); next++) {
      g_autofree char *text = shortened(lines[next - 1], LINE_WIDTH);
      json_object_set_new(texts, short_text("%zu", next).text, json_string(text));
    }
  }
  return texts;
}

void write_page_sources(struct page *page, const struct profile *profile) {
  g_autoptr(GPtrArray) places = g_ptr_array_copy(page->shown.items, NULL, NULL);
  g_ptr_array_set_size(places, may_read_sources() ? MIN(places->len, MAX_PLACES) : 0);
  g_ptr_array_sort(places, compare_places);
  const struct frame *const *frames = (const void *)places->pdata;
  stream_begin_array(&page->stream, "sources");
  for (size_t first = 0, end = 0; first < places->len; first = end) {
    const char *file = frames[first]->file;
    while (end < places->len && frames[end]->file == file)
      end++;
    g_auto(GStrv) lines = is_unchanged_since_run(profile, file) ? read_source_lines(file) : NULL;
    if (lines)
      stream_element(&page->stream,
                     json_pack("[s o]", file, lines_around(frames + first, end - first, lines)));
  }
  stream_end_array(&page->stream);
}
