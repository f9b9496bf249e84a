// The JSON that a page's scripts read. Nothing else does, so it is kept small rather than stable.
#pragma once

#include "export/json_stream.h"
#include "model/profile.h"
#include "support/numbering.h"

// A chart gets about this many points, and a list over time this many entries.
enum { PAGE_POINTS = 1000 };

struct page {
  struct json_stream stream;
  struct numbering frames;
  struct numbering shown; // The frames whose source lines the page should hold.
};

// The first writes the document as far as its data, and the second the rest. `script` follows the
// scripts that all pages share.
struct page page_begin(FILE *out);
void page_end(struct page *page, const char *script);

// A frame's index, or null for NULL. The second also asks for the source around it.
json_t *page_frame(struct page *page, const struct frame *frame);
json_t *page_shown_frame(struct page *page, const struct frame *frame);

// What names a context, followed by `figures`, whose reference it takes over.
json_t *page_context(struct page *page, const struct context *context, json_t *figures);

// Every how many of `count` things to keep one.
static inline size_t stride_for(size_t count) {
  return count / PAGE_POINTS + 1;
}

// What ran, its peaks and its timeline.
json_t *json_of_run(const struct profile *profile);

// The parts of a profile's page. The sources come last, since the others ask for them.
void write_page_contexts(struct page *page, const struct profile *profile);
void write_page_findings(struct page *page, const struct profile *profile);
void write_page_layers(struct page *page, const struct profile *profile);
void write_page_moments(struct page *page, const struct profile *profile);
void write_page_traffic(struct page *page, const struct profile *profile);
void write_page_buffers(struct page *page, const struct profile *profile);
void write_page_layouts(struct page *page, const struct profile *profile);
void write_page_sources(struct page *page, const struct profile *profile);
