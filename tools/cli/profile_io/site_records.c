// Checks the records of sites, offsets and types, and puts them into the model.
#include "profile_io/site_records.h"

enum { MAX_ACCESS_BYTES = 1 << 20 };

bool is_site_record(uint64_t type) {
  return (type >= PROF_ACCESS_SITE && type <= PROF_FIELD) ||
         (type >= PROF_HOST_SITES && type <= PROF_SHARED_LINE);
}

static bool add_site(struct records *records, struct prof_view *view, uint64_t id) {
  struct raw_stack *raw = id ? records_read_stack(records, view) : NULL;
  if (raw)
    g_hash_table_insert(records->sites_by_id, GSIZE_TO_POINTER(id), raw);
  return raw;
}

static bool add_device_frame(struct records *records, const struct prof_view *view) {
  struct prof_device_frame record;
  prof_read_fields(view, &record, sizeof record);
  struct module *module = by_id(records->modules_by_id, record.host_code.module);
  struct frame frame = {.function = intern_name(view->strings[0]),
                        .file = intern(view->strings[1]),
                        .line = record.line,
                        .column = record.column,
                        .function_line = record.function_line,
                        .inlined = record.inlined};
  if (module)
    g_hash_table_insert(records->device_frames_by_id, GSIZE_TO_POINTER(record.id),
                        (void *)module_request_named(module, record.host_code.offset, &frame));
  return module;
}

static bool add_type(struct raw_context *raw, const struct prof_view *view) {
  struct prof_element_type record;
  prof_read_fields(view, &record, sizeof record);
  if (raw->type || !record.bytes || MAX(record.bytes, record.header_bytes) > MAX_ELEMENT_BYTES)
    return false;
  raw->type = element_type_new((struct element_type){intern(view->strings[0]), record.bytes,
                                                     record.header_bytes,
                                                     .is_open = record.flags & PROF_TYPE_IS_OPEN});
  return true;
}

static bool add_field(struct raw_context *raw, const struct prof_view *view) {
  struct prof_field record;
  prof_read_fields(view, &record, sizeof record);
  if (!raw->type || record.offset > raw->type->bytes ||
      record.bytes > raw->type->bytes - record.offset)
    return false;
  struct field field = {intern(view->strings[0]), intern(view->strings[1]), record.offset,
                        record.bytes};
  g_array_append_val(raw->type->fields, field);
  return true;
}

static bool has_valid_offsets(struct prof_view *view) {
  for (size_t i = 0; i < view->row_count; i++) {
    struct prof_offset_counts row;
    prof_read_row(view, &row, sizeof row);
    if (!row.bytes || row.bytes > MAX_ACCESS_BYTES || row.offset > INT64_MAX ||
        (row.period && row.offset >= row.period) || (row.span && !row.step))
      return false;
  }
  return true;
}

bool site_records_add(struct records *records, record_ref record, struct prof_view *view) {
  uint64_t id;
  prof_read_fields(view, &id, sizeof id);
  if (view->type == PROF_ACCESS_SITE)
    return add_site(records, view, id);
  if (view->type == PROF_DEVICE_FRAME)
    return add_device_frame(records, view);
  if (view->type == PROF_SHARED_LINE) {
    g_hash_table_insert(records->shared_lines_by_id, GSIZE_TO_POINTER(id), (void *)record);
    return true;
  }
  struct raw_context *raw = by_id(records->contexts_by_id, id);
  if (!raw)
    return false;
  switch (view->type) {
  case PROF_ELEMENT_TYPE:
    return add_type(raw, view);
  case PROF_FIELD:
    return add_field(raw, view);
  case PROF_HOST_SITES:
  case PROF_DEVICE_SITES:
    raw->sites[view->type - PROF_HOST_SITES] = record;
    return true;
  default:
    if (!has_valid_offsets(view))
      return false;
    raw->offsets[view->type - PROF_HOST_OFFSETS] = record;
    return true;
  }
}

// Empty for an id that is not known.
static const struct stack *site_stack(const struct records *records, uint64_t id) {
  struct raw_stack *raw = by_id(records->sites_by_id, id);
  if (!raw)
    return intern_stack(&(struct stack){0});
  if (raw->expanded)
    return raw->expanded;
  g_autoptr(GPtrArray) frames = g_ptr_array_new();
  for (size_t i = 0; i < raw->caller_count; i++)
    for (size_t j = 0; j < raw->callers[i]->depth && frames->len < MAX_STACK_DEPTH; j++)
      g_ptr_array_add(frames, (void *)raw->callers[i]->frames[j]);
  raw->expanded =
      intern_site_stack(&(struct stack){(const struct frame **)frames->pdata, frames->len});
  return raw->expanded;
}

static struct accesses *accesses_of(struct context *context) {
  if (!context->accesses)
    context->accesses = accesses_new();
  return context->accesses;
}

static void read_sites(const struct records *records, record_ref record, GArray *sites) {
  struct prof_view view = record_view(record);
  for (size_t i = 0; i < view.row_count; i++) {
    struct access_site site;
    prof_read_row(&view, &site.counts, sizeof site.counts);
    site.stack = site_stack(records, site.counts.site);
    g_array_append_val(sites, site);
  }
}

static void read_offsets(record_ref record, GArray *offsets) {
  struct prof_view view = record_view(record);
  for (size_t i = 0; i < view.row_count; i++) {
    struct prof_offset_counts row;
    prof_read_row(&view, &row, sizeof row);
    g_array_append_val(offsets, row);
  }
}

static void read_context(const struct records *records, const struct raw_context *raw) {
  for (int side = 0; side < SIDES; side++) {
    if (raw->sites[side])
      read_sites(records, raw->sites[side], accesses_of(raw->context)->sites[side]);
    if (raw->offsets[side])
      read_offsets(raw->offsets[side], accesses_of(raw->context)->offsets[side]);
  }
  if (raw->type && !raw->context->type && raw->context->accesses)
    raw->context->type = g_rc_box_acquire(raw->type);
}

static void read_shared_line(const struct records *records, record_ref ref) {
  struct prof_view view = record_view(ref);
  struct prof_shared_line record;
  prof_read_fields(&view, &record, sizeof record);
  const struct raw_context *raw = by_id(records->contexts_by_id, record.context);
  if (!raw || !raw->context || !record.handovers)
    return;
  struct shared_line line = {.handovers = record.handovers};
  for (int i = 0; i < 2; i++) {
    line.writes[i].stack = site_stack(records, record.writes[i].site);
    line.writes[i].offset = record.writes[i].offset;
    line.writes[i].bytes = record.writes[i].bytes;
  }
  g_array_append_val(accesses_of(raw->context)->shared_lines, line);
}

// Returns what the sites lack, and raises the total to them.
static uint64_t settle(uint64_t *total, uint64_t in_sites) {
  *total = MAX(*total, in_sites);
  return *total - in_sites;
}

// A run that was killed may have written one of the two and not the other. What the sites lack goes
// to a site with no place.
static void make_sites_add_up(struct context *context, enum side side, struct prof_traffic *total) {
  struct prof_traffic sum = {0};
  if (context->accesses)
    sum = sum_of_sites(context->accesses->sites[side]).traffic;
  struct prof_traffic rest = {settle(&total->reads, sum.reads), settle(&total->writes, sum.writes),
                              settle(&total->bytes_read, sum.bytes_read),
                              settle(&total->bytes_written, sum.bytes_written)};
  struct access_site unknown = {intern_stack(&(struct stack){0}),
                                {.accesses = rest.reads + rest.writes, .traffic = rest}};
  if (unknown.counts.accesses)
    g_array_append_val(accesses_of(context)->sites[side], unknown);
}

static int compare_ids(const void *a, const void *b) {
  return COMPARE(GPOINTER_TO_SIZE(a), GPOINTER_TO_SIZE(b));
}

void site_records_build(struct records *records, struct profile *profile) {
  EACH_POINTER (struct raw_context, raw, records->contexts)
    if (raw->context)
      read_context(records, raw);
  g_autoptr(GList) ids =
      g_list_sort(g_hash_table_get_keys(records->shared_lines_by_id), compare_ids);
  for (const GList *id = ids; id; id = id->next)
    read_shared_line(records, g_hash_table_lookup(records->shared_lines_by_id, id->data));
  EACH_POINTER (struct context, context, profile->contexts) {
    context->summary.flags |= records->version == 1 ? PROF_NO_SITES : 0;
    if (context->summary.flags & PROF_NO_SITES)
      continue;
    make_sites_add_up(context, SIDE_DEVICE, &context->totals.device);
    if (context->host_detail)
      make_sites_add_up(context, SIDE_HOST, &context->host_detail->traffic);
    if (context->accesses)
      accesses_compact(context->accesses);
  }
}
