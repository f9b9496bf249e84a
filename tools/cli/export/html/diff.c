// Writes what changed between two profiles as one web page that needs no network.
#include "export/html/diff.h"

#include "analysis/diff.h"
#include "analysis/line_diff.h"
#include "export/html/page.h"
#include "view/selection.h"

extern const char html_diff_script[];

static const char *unit_of(const struct measure *measure) {
  if (measure == &measures[MEASURE_LIFETIME])
    return "ms";
  return measure->text == human_bytes ? "bytes" : "count";
}

static void write_totals(struct json_stream *stream, struct profile *const *sides) {
  g_autoptr(GArray) totals = compare_totals(sides);
  stream_begin_array(stream, "totals");
  EACH (struct total_pair, total, totals)
    stream_element(stream,
                   json_pack("{ss ss so}", "name", total->name.text, "unit",
                             unit_of(total->measure), "values", json_counts(total->values, 2)));
  stream_end_array(stream);
}

static void write_measures(struct json_stream *stream, struct profile *const *sides) {
  stream_begin_array(stream, "measures");
  for (int id = 0; id < MEASURES; id++) {
    const struct measure *measure = &measures[id];
    stream_element(stream,
                   json_pack("{ss ss ss sb}", "name", measure->name, "heading", measure->heading,
                             "unit", unit_of(measure), "isMeasured", both_measured(sides, id)));
  }
  stream_end_array(stream);
}

// Its presence, and for each measure the values before and after, or null. NULL if none changed.
static json_t *figures_of(struct profile *const *sides, const struct pair *pair) {
  json_auto_t *row = json_pack("[s]", presence_text(pair));
  bool has_changed = false;
  for (int id = 0; id < MEASURES; id++) {
    const struct measure *measure = &measures[id];
    const uint64_t values[] = {measure->of(&pair->sides[0]), measure->of(&pair->sides[1])};
    bool is_known = both_measured(sides, id) && pair_is_known(pair, measure);
    has_changed |= is_known && values[0] != values[1];
    json_array_append_new(row, is_known ? json_counts(values, 2) : json_null());
  }
  return has_changed ? json_incref(row) : NULL;
}

static void write_pairs(struct page *page, struct profile *const *sides) {
  g_autoptr(GArray) pairs = match_contexts(sides[0], sides[1]);
  stream_begin_array(&page->stream, "contexts");
  EACH (struct pair, pair, pairs) {
    json_t *figures = is_selected(shown_side(pair)) ? figures_of(sides, pair) : NULL;
    if (figures)
      stream_element(&page->stream, page_context(page, shown_side(pair), figures));
  }
  stream_end_array(&page->stream);
}

static void write_lines(struct page *page, struct profile *const *sides) {
  g_autoptr(GArray) lines = changed_lines(sides[0], sides[1], is_selected);
  stream_begin_array(&page->stream, "lines");
  EACH (struct line_pair, line, lines)
    stream_element(&page->stream,
                   json_pack("{so ss so}", "frame", page_frame(page, line->frame), "side",
                             side_names[line->side], "values", json_counts(line->bytes, 2)));
  stream_end_array(&page->stream);
}

void write_html_diff(struct profile *const *sides, const struct measure *measure, FILE *out) {
  struct page page = page_begin(out);
  stream_member(&page.stream, "runs",
                json_pack("[o o]", json_of_run(sides[0]), json_of_run(sides[1])));
  stream_member(&page.stream, "measure", json_string(measure->name));
  write_totals(&page.stream, sides);
  write_measures(&page.stream, sides);
  write_pairs(&page, sides);
  write_lines(&page, sides);
  page_end(&page, html_diff_script);
}
