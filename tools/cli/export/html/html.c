// Exports a profile as one web page that needs no network.
#include "analysis/growth.h"
#include "analysis/leaks.h"
#include "analysis/lines.h"
#include "export/export.h"
#include "export/html/page.h"
#include "source_lookup/sources.h"
#include "source_lookup/types.h"
#include "view/selection.h"

extern const char html_profile_script[];

static void write_summary(struct json_stream *stream, const struct profile *profile) {
  stream_member(stream, "run", json_of_run(profile));
  stream_member(stream, "isFiltered", json_boolean(has_filter()));
  stream_member(stream, "hasLeakScan", json_boolean(has_leak_scan(profile)));
  stream_member(stream, "seesHostHeap", json_boolean(profile_sees_host_heap(profile)));
  if (!profile_has_sites(profile))
    stream_member(stream, "whyNoLines", json_string(NO_SITES_REASON));
  struct growth growth = find_growth(profile);
  if (growth.measured)
    stream_member(stream, "growth",
                  json_pack("{so ss ss}", "bytes",
                            json_number(growth.totals[growth.spaces[0]].bytes), "space",
                            space_names[growth.spaces[0]], "unit", growth_unit_text(growth.unit)));
  growth_clear(&growth);
}

static void write_html(const struct profile *profile, FILE *out) {
  name_variables(profile);
  find_types(profile);
  struct page page = page_begin(out);
  write_summary(&page.stream, profile);
  write_page_findings(&page, profile);
  write_page_contexts(&page, profile);
  write_page_layers(&page, profile);
  write_page_moments(&page, profile);
  write_page_traffic(&page, profile);
  write_page_buffers(&page, profile);
  write_page_layouts(&page, profile);
  write_page_sources(&page, profile);
  page_end(&page, html_profile_script);
}

const struct exporter html_exporter = {
    .name = "html",
    .description = "one offline page: timeline, findings, flame graph, kernels, source",
    .write = write_html};
