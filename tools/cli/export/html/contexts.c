// Writes the page's contexts, with their figures and the lines that accessed them.
#include "analysis/fields.h"
#include "analysis/lines.h"
#include "analysis/sites.h"
#include "export/html/page.h"

static json_t *json_of_traffic(const struct prof_traffic *traffic) {
  const uint64_t counts[] = {traffic->reads, traffic->bytes_read, traffic->writes,
                             traffic->bytes_written};
  return json_counts(counts, G_N_ELEMENTS(counts));
}

static void put_side(json_t *object, const struct context *context, enum side side) {
  uint64_t heat[PROF_HEAT_BINS];
  bool has_heat = heat_map(context, side, heat);
  json_object_set_new(object, side_names[side],
                      json_pack("{so so*}", "traffic",
                                json_of_traffic(context_traffic(context, side)), "heat",
                                has_heat ? json_counts(heat, PROF_HEAT_BINS) : NULL));
}

// The order of the cells is that of usesOf in page/profile/source.js.
static void put_lines(struct page *page, json_t *object, const struct context *context) {
  g_autoptr(GArray) uses = line_uses_of(context);
  if (!uses->len)
    return;
  json_t *rows = json_array();
  EACH (struct line_use, use, uses)
    json_array_append_new(
        rows, json_pack("[o s o o o]", page_shown_frame(page, use->frame), side_names[use->side],
                        json_of_traffic(&use->counts.traffic), json_count(use->counts.steps),
                        json_count(use->counts.ideal_steps)));
  json_object_set_new(object, "lines", rows);
}

// The members that most contexts lack.
static json_t *extras_of(struct page *page, const struct profile *profile,
                         const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  json_t *extras = json_object();
  for (int side = 0; side < SIDES; side++)
    if (has_whole_traffic(context, side))
      put_side(extras, context, side);
  put_lines(page, extras, context);
  if (has_copies(context) && (totals->copied_in || totals->copied_out))
    json_object_set_new(extras, "copied",
                        json_counts((uint64_t[]){totals->copied_in, totals->copied_out}, 2));
  if (profile->processes->len > 1 && lost_blocks(context))
    put_count(extras, "leaker", context->summary.spread[PROF_SPREAD_LOST_BLOCKS].max_member);
  return extras;
}

// The order of the cells is that in page/profile/figures.js.
static json_t *figures_of(struct page *page, const struct profile *profile,
                          const struct context *context, uint64_t site) {
  const struct prof_totals *totals = &context->totals;
  const uint64_t counts[] = {site,
                             totals->allocs,
                             totals->bytes_allocated,
                             totals->bytes_at_peak,
                             totals->peak_bytes,
                             totals->live_bytes,
                             lost_bytes(context),
                             lost_blocks(context),
                             totals->mib.lifetime_ms.total};
  json_t *row = json_counts(counts, G_N_ELEMENTS(counts));
  json_array_append_new(row, has_accesses(context) ? json_count(context_accesses(context))
                                                   : json_null());
  json_array_append_new(row, extras_of(page, profile, context));
  return row;
}

// A site is known by the id of one of its contexts.
void write_page_contexts(struct page *page, const struct profile *profile) {
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &traffic_measure);
  g_autofree uint64_t *site_ids = g_new0(uint64_t, profile->contexts->len + 1);
  EACH_POINTER (struct site, site, sites)
    EACH_POINTER (struct context, member, site->members)
      site_ids[member->id] = site->sum.id;
  stream_begin_array(&page->stream, "contexts");
  EACH_POINTER (struct context, context, profile->contexts) {
    json_t *figures = figures_of(page, profile, context, site_ids[context->id]);
    stream_element(&page->stream, page_context(page, context, figures));
  }
  stream_end_array(&page->stream);
}
