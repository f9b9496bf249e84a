// Writes the page's findings, each with the places in the source that it is about.
#include "findings/findings.h"
#include "export/html/page.h"

enum { MAX_FINDINGS = 500 };

static const struct frame *frame_of_fault(const struct fault *fault) {
  struct frame frame;
  if (!fault || !fault_frame(fault, &frame))
    return NULL;
  if (!frame.function) {
    frame.function = intern_name("");
    frame.module = intern("");
  }
  return intern_frame(&frame);
}

static void add_place(struct page *page, json_t *places, const char *what,
                      const struct frame *frame) {
  if (frame)
    json_array_append_new(places, json_pack("[s o]", what, page_shown_frame(page, frame)));
}

// The most telling place comes first.
static json_t *places_of(struct page *page, const struct finding *finding) {
  const struct context *context = finding->context;
  const struct frame *access = finding->access ? access_frame(finding->access) : NULL;
  const struct frame *other = finding->other_access ? access_frame(finding->other_access) : NULL;
  json_t *places = json_array();
  add_place(page, places, "it happened at", frame_of_fault(finding->fault));
  add_place(page, places, "accessed at", access);
  if (other && access && other->place != access->place)
    add_place(page, places, "the other thread writes at", other);
  add_place(page, places, prof_is_declared(context->space) ? "declared at" : "allocated at",
            context_variable_frame(context));
  if (finding->other)
    add_place(page, places, "that buffer is allocated at", context_variable_frame(finding->other));
  return places;
}

static json_t *context_ids(const struct finding *finding) {
  json_t *ids = json_pack("[o]", json_count(finding->context->id));
  for (size_t i = 0; finding->contexts && i < finding->contexts->len; i++) {
    const struct context *context = finding->contexts->pdata[i];
    if (context != finding->context)
      json_array_append_new(ids, json_count(context->id));
  }
  return ids;
}

void write_page_findings(struct page *page, const struct profile *profile) {
  g_autoptr(GArray) findings = find_findings(profile);
  stream_member(&page->stream, "findingCount", json_count(findings->len));
  stream_member(&page->stream, "findingsCaveat", json_string(findings_caveat(profile)));
  stream_begin_array(&page->stream, "findings");
  for (size_t i = 0; i < MIN(findings->len, MAX_FINDINGS); i++) {
    const struct finding *finding = &g_array_index(findings, struct finding, i);
    g_autofree char *saving = finding_saving_text(finding);
    stream_element(&page->stream,
                   json_pack("{ss si so sb so ss? ss? ss? so}", "kind", finding->kind->name,
                             "severity", finding->kind->severity, "cause",
                             json_count(finding->cause), "isMinor", finding->is_minor, "contexts",
                             context_ids(finding), "evidence", finding->evidence, "advice",
                             finding->advice, "saving", saving, "places",
                             places_of(page, finding)));
  }
  stream_end_array(&page->stream);
}
