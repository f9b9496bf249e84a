// Writes the layouts of the busiest sites' structs, with the accesses to each field.
#include "analysis/fields.h"
#include "analysis/sites.h"
#include "export/html/page.h"

enum { MAX_LAYOUTS = 100 };

static json_t *layout_row(const struct context *sum) {
  struct layout layout = layout_of(sum);
  json_t *fields = json_array();
  EACH (struct field_use, use, layout.uses)
    json_array_append_new(fields,
                          json_pack("{ss? ss? so so so so}", "name", use->field.name, "type",
                                    use->field.type, "offset", json_count(use->field.offset),
                                    "size", json_count(use->field.bytes), "reads",
                                    json_count(use->reads), "writes", json_count(use->writes)));
  g_array_unref(layout.uses);
  return json_pack("{so ss so sb so so sb}", "site", json_count(sum->id), "type", sum->type->name,
                   "size", json_count(layout.bytes), "isOpen", sum->type->is_open, "fields", fields,
                   "unplaced", json_count(layout.unplaced), "isWhole", layout.is_whole);
}

// The sites are those of write_page_contexts, and have the same ids.
void write_page_layouts(struct page *page, const struct profile *profile) {
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &traffic_measure);
  size_t count = 0;
  stream_begin_array(&page->stream, "layouts");
  EACH_POINTER (struct site, site, sites) {
    bool is_struct = site->sum.type && site->sum.type->fields->len;
    if (!is_struct || !has_offsets(&site->sum) || count == MAX_LAYOUTS)
      continue;
    stream_element(&page->stream, layout_row(&site->sum));
    count++;
  }
  stream_end_array(&page->stream);
}
