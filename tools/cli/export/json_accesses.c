// The members of a context's JSON that say which code accessed it, and which fields.
#include "export/json_accesses.h"

#include "analysis/fields.h"
#include "export/json_parts.h"

void put_traffic(json_t *object, const struct prof_traffic *traffic) {
  put_count(object, "reads", traffic->reads);
  put_count(object, "writes", traffic->writes);
  put_count(object, "bytes_read", traffic->bytes_read);
  put_count(object, "bytes_written", traffic->bytes_written);
}

static json_t *json_of_site(const struct context *context, const struct access_site *site,
                            enum side side) {
  const struct prof_site_counts *counts = &site->counts;
  json_t *object =
      json_pack("{so ss}", "stack", json_of_stack(site->stack), "side", side_names[side]);
  put_count(object, "accesses", counts->accesses);
  put_traffic(object, &counts->traffic);
  bool is_shared = context->space == PROF_SHARED;
  if (counts->steps) {
    put_count(object, is_shared ? "bank_passes" : "segments", counts->steps);
    put_count(object, is_shared ? "ideal_bank_passes" : "ideal_segments", counts->ideal_steps);
  }
  uint64_t stride_bytes;
  if (has_one_stride(counts, &stride_bytes))
    put_count(object, "stride_bytes", stride_bytes);
  return object;
}

void put_access_sites(json_t *object, const struct context *context) {
  for (int side = 0; side < SIDES; side++) {
    if (!has_sites(context, side))
      continue;
    bool is_whole = has_whole_traffic(context, side);
    const char *key = is_whole ? "access_sites" : "access_sites_at_least";
    bool has_some = context->accesses && context->accesses->sites[side]->len;
    if ((is_whole || has_some) && !json_object_get(object, key))
      json_object_set_new(object, key, json_array());
    if (!has_some)
      continue;
    EACH (struct access_site, site, context->accesses->sites[side])
      json_array_append_new(json_object_get(object, key), json_of_site(context, site, side));
  }
}

void put_fields(json_t *object, const struct context *context) {
  if (!has_offsets(context))
    return;
  struct layout layout = layout_of(context);
  json_t *rows = json_array();
  EACH (struct field_use, use, layout.uses) {
    json_t *row = json_object();
    put_text(row, "name", use->field.name);
    put_text(row, "type", use->field.type);
    put_count(row, "offset", use->field.offset);
    put_count(row, "size", use->field.bytes);
    put_count(row, "reads", use->reads);
    put_count(row, "writes", use->writes);
    json_array_append_new(rows, row);
  }
  if (context->type) {
    put_text(object, "type", context->type->name);
    put_count(object, "type_size", context->type->bytes);
  }
  if (!layout.type && layout.bytes)
    put_count(object, "stride_bytes", layout.bytes);
  g_autofree char *key =
      g_strconcat(layout.type ? "fields" : "offsets", layout.is_whole ? "" : "_at_least", NULL);
  json_object_set_new(object, key, rows);
  g_array_unref(layout.uses);
}
