// Writes the page's contexts, frames, findings and source lines.
#include "export/html/data.h"

#include "analysis/fields.h"
#include "analysis/growth.h"
#include "export/json_parts.h"
#include "source_lookup/sources.h"
#include "support/lines.h"
#include "support/numbering.h"

enum { MAX_FINDINGS = 500, MAX_EXCERPTS = 5000, LINES_AROUND = 2, LINE_WIDTH = 160 };

struct page {
  struct json_stream stream;
  struct numbering frames;
  struct numbering excerpts; // The frames whose source lines are shown.
};

static json_t *frame_index(struct page *page, const struct frame *frame) {
  return json_integer(number_of(&page->frames, frame->place) - 1);
}

static json_t *frame_indices(struct page *page, const struct stack *stack) {
  json_t *array = json_array();
  for (size_t i = 0; i < stack->depth; i++)
    json_array_append_new(array, frame_index(page, stack->frames[i]));
  return array;
}

static void want_excerpt(struct page *page, const struct frame *frame) {
  if (frame && frame->line && !frame->in_library && page->excerpts.items->len < MAX_EXCERPTS)
    number_of(&page->excerpts, frame->place);
}

static void put_side(json_t *object, const struct context *context, enum side side) {
  const struct prof_traffic *traffic = context_traffic(context, side);
  uint64_t heat[PROF_HEAT_BINS];
  bool has_heat = heat_map(context, side, heat);
  const uint64_t counts[] = {traffic->reads, traffic->bytes_read, traffic->writes,
                             traffic->bytes_written};
  json_object_set_new(object, side_names[side],
                      json_pack("{so so*}", "traffic", json_counts(counts, G_N_ELEMENTS(counts)),
                                "heat", has_heat ? json_counts(heat, PROF_HEAT_BINS) : NULL));
}

// The members that most contexts lack.
static json_t *extras_of(struct page *page, const struct profile *profile,
                         const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  json_t *extras = json_object();
  put_text(extras, "pool", context->pool);
  put_text(extras, "variable", context_name(context));
  if (context_variable_frame(context) != context_site(context)) {
    json_object_set_new(extras, "home", frame_index(page, context_variable_frame(context)));
    want_excerpt(page, context_variable_frame(context));
  }
  if (context->in_driver)
    put_count(extras, "driver", true);
  if (has_host_detail(context) && context->host_detail)
    put_side(extras, context, SIDE_HOST);
  if (has_device_traffic(context))
    put_side(extras, context, SIDE_DEVICE);
  if (has_copies(context) && (totals->copied_in || totals->copied_out))
    json_object_set_new(extras, "copied",
                        json_counts((uint64_t[]){totals->copied_in, totals->copied_out}, 2));
  if (profile->processes->len > 1 && lost_blocks(context))
    put_count(extras, "leaker", context->summary.spread[PROF_SPREAD_LOST_BLOCKS].max_member);
  return extras;
}

// The order of the cells is that of readContext in page/common.js.
static json_t *context_row(struct page *page, const struct profile *profile,
                           const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  const uint64_t counts[] = {
      context->space,        totals->allocs,       totals->bytes_allocated,
      totals->bytes_at_peak, totals->peak_bytes,   totals->live_bytes,
      lost_bytes(context),   lost_blocks(context), totals->mib.lifetime_ms.total};
  json_t *row = json_counts(counts, G_N_ELEMENTS(counts));
  json_array_append_new(row, has_accesses(context) ? json_count(context_accesses(context))
                                                   : json_null());
  json_array_append_new(row, frame_index(page, context_site(context)));
  json_array_append_new(row, frame_indices(page, &context->stack));
  json_array_append_new(row, extras_of(page, profile, context));
  want_excerpt(page, context_site(context));
  return row;
}

static void write_findings(struct page *page, const struct profile *profile) {
  g_autoptr(GArray) findings = find_findings(profile);
  stream_member(&page->stream, "findingCount", json_count(findings->len));
  stream_begin_array(&page->stream, "findings");
  for (size_t i = 0; i < MIN(findings->len, MAX_FINDINGS); i++) {
    const struct finding *finding = &g_array_index(findings, struct finding, i);
    const struct frame *fault = finding->fault ? stack_user_frame(&finding->fault->stack) : NULL;
    want_excerpt(page, context_caller(finding->context));
    want_excerpt(page, context_site(finding->context));
    want_excerpt(page, fault);
    g_autofree char *saving = finding_saving_text(finding);
    stream_element(&page->stream,
                   json_pack("{ss si so ss? ss? ss? so*}", "kind", finding->kind->name, "severity",
                             finding->kind->severity, "context", json_count(finding->context->id),
                             "evidence", finding->evidence, "advice", finding->advice, "saving",
                             saving, "fault", fault ? frame_index(page, fault) : NULL));
  }
  stream_end_array(&page->stream);
}

static void free_lines(void *lines) {
  g_strfreev(lines);
}

static char **source_lines(const struct profile *profile, GHashTable *files, const char *path) {
  if (!g_hash_table_contains(files, path))
    g_hash_table_insert(files, (char *)path,
                        is_unchanged_since_run(profile, path) ? read_source_lines(path) : NULL);
  return g_hash_table_lookup(files, path);
}

static void write_excerpts(struct page *page, const struct profile *profile) {
  g_autoptr(GHashTable) files = g_hash_table_new_full(NULL, NULL, NULL, free_lines);
  stream_begin_array(&page->stream, "excerpts");
  EACH_POINTER (const struct frame, frame, page->excerpts.items) {
    char **lines = source_lines(profile, files, frame->file);
    size_t count = lines ? g_strv_length(lines) : 0;
    if (frame->line > count)
      continue;
    size_t first = frame->line > LINES_AROUND ? frame->line - LINES_AROUND : 1;
    json_t *texts = json_array();
    for (size_t line = first; line <= MIN(frame->line + LINES_AROUND, count); line++) {
      g_autofree char *text = shortened(lines[line - 1], LINE_WIDTH);
      json_array_append_new(texts, json_string(text));
    }
    stream_element(&page->stream,
                   json_pack("[o o o]", frame_index(page, frame), json_count(first), texts));
  }
  stream_end_array(&page->stream);
}

static void write_frames(struct page *page) {
  stream_begin_array(&page->stream, "frames");
  EACH_POINTER (const struct frame, frame, page->frames.items) {
    g_autofree char *text = frame_text(frame);
    const struct name *name = frame->function;
    stream_element(&page->stream,
                   json_pack("[s s s I b]", text, name->full == name->brief ? "" : name->full,
                             frame->line ? frame->file : frame->module, (json_int_t)frame->line,
                             frame->in_library));
  }
  stream_end_array(&page->stream);
}

static void write_summary(struct json_stream *stream, const struct profile *profile) {
  stream_member(stream, "complete", json_boolean(profile_is_complete(profile)));
  stream_member(stream, "peaks", json_of_peaks(profile));
  stream_begin_array(stream, "spaces");
  for (int space = 0; space < PROF_SPACES; space++)
    stream_element(stream, json_string(space_names[space]));
  stream_end_array(stream);
  write_processes_and_notes(stream, profile);
  struct leak_totals leaks = leak_totals(profile);
  if (has_leak_scan(profile) && profile_sees_host_heap(profile))
    stream_member(stream, "leaks", json_of_leaks(&leaks));
  struct growth growth = find_growth(profile);
  if (growth.measured)
    stream_member(stream, "growth",
                  json_pack("{so ss ss}", "bytes",
                            json_number(growth.totals[growth.spaces[0]].bytes), "space",
                            space_names[growth.spaces[0]], "unit", growth_unit_text(growth.unit)));
  growth_clear(&growth);
}

void write_page_data(const struct profile *profile, FILE *out) {
  struct page page = {{.out = out, .in_html = true}, numbering_new(), numbering_new()};
  write_summary(&page.stream, profile);
  write_findings(&page, profile);
  stream_begin_array(&page.stream, "contexts");
  EACH_POINTER (struct context, context, profile->contexts)
    stream_element(&page.stream, context_row(&page, profile, context));
  stream_end_array(&page.stream);
  write_page_history(&page.stream, profile);
  write_page_traffic(&page.stream, profile);
  if (may_read_sources())
    write_excerpts(&page, profile);
  write_frames(&page);
  stream_end(&page.stream);
  numbering_clear(&page.frames);
  numbering_clear(&page.excerpts);
}
