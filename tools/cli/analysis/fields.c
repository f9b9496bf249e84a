// Folds a context's counts by offset over the elements in its blocks.
#include "analysis/fields.h"

#include "base/compiler.h"

#include <string.h>

bool has_offsets(const struct context *context) {
  for (int side = 0; side < SIDES; side++)
    if (context->accesses && has_sites(context, side) && context->accesses->offsets[side]->len)
      return true;
  return false;
}

static GArray *rows_of(const struct context *context) {
  GArray *rows = NEW_ARRAY(struct prof_offset_counts);
  for (int side = 0; context->accesses && side < SIDES; side++) {
    const GArray *more = context->accesses->offsets[side];
    if (has_sites(context, side))
      g_array_append_vals(rows, more->data, more->len);
  }
  // A period that no block exceeds has folded nothing.
  EACH (struct prof_offset_counts, row, rows)
    if (row->period >= context->totals.mib.size.max)
      row->period = 0;
  return rows;
}

// Folds anew, by the type's size, the rows whose own period does not suit it but whose span does.
static void spread_even_rows(GArray *rows, uint64_t element_bytes) {
  if (!element_bytes)
    return;
  EACH (struct prof_offset_counts, row, rows) {
    if (row->span && row->span % element_bytes == 0 && row->period % element_bytes) {
      row->period = row->step;
      row->offset %= row->step;
    } else {
      row->span = 0;
    }
  }
  compact_offsets(rows);
  for (size_t i = 0, count = rows->len; i < count; i++) {
    struct prof_offset_counts *row = &g_array_index(rows, struct prof_offset_counts, i),
                              part = *row;
    if (!row->span)
      continue;
    uint64_t gap = gcd_u64(row->step, element_bytes), places = element_bytes / gap;
    part = (struct prof_offset_counts){element_bytes, row->offset % gap, row->bytes,
                                       row->reads / places, .writes = row->writes / places};
    row->reads %= places;
    row->writes %= places;
    for (; part.offset < element_bytes; part.offset += gap)
      g_array_append_val(rows, part);
  }
}

// In how many elements the bytes from `start` to `end` cover some of the field.
static uint64_t times_covered(const struct field *field, uint64_t element_bytes, uint64_t start,
                              uint64_t end) {
  if (!field->bytes || end <= field->offset)
    return 0;
  uint64_t field_end = field->offset + field->bytes;
  uint64_t begun = (end - field->offset - 1) / element_bytes + 1;
  return begun - (start < field_end ? 0 : (start - field_end) / element_bytes + 1);
}

static bool covers_in_open_type(const struct field *field, bool is_last, uint64_t start,
                                uint64_t end) {
  return end > field->offset && (is_last || start < field->offset + field->bytes);
}

// Returns false if the row does not tell where in an element it is. `by_byte` has a count for each
// byte of an element.
static bool place_in_type(struct layout *layout, const struct prof_offset_counts *row,
                          uint64_t *by_byte) {
  const struct element_type *type = layout->type;
  if (row->period && (type->is_open || row->period % type->bytes))
    return false;
  uint64_t start = row->offset, end = start + row->bytes;
  if (row->period) {
    start = (start % type->bytes + type->bytes - type->header_bytes % type->bytes) % type->bytes;
    end = start + row->bytes;
  } else {
    start -= MIN(start, type->header_bytes);
    end -= MIN(end, type->header_bytes);
  }
  for (uint64_t at = start; at < end && !type->is_open; at++)
    by_byte[at % type->bytes] += row->reads + row->writes;
  EACH (struct field_use, use, layout->uses) {
    uint64_t times =
        type->is_open ? covers_in_open_type(&use->field,
                                            use == LAST(struct field_use, layout->uses), start, end)
                      : times_covered(&use->field, type->bytes, start, end);
    use->reads += times * row->reads;
    use->writes += times * row->writes;
  }
  return true;
}

// Returns how many reads and writes it placed.
static uint64_t place_all_in_type(struct layout *layout, const GArray *rows) {
  g_autofree uint64_t *by_byte = g_new0(uint64_t, layout->bytes);
  uint64_t placed = 0;
  EACH (struct prof_offset_counts, row, rows)
    if (place_in_type(layout, row, by_byte))
      placed += row->reads + row->writes;
  EACH (struct field_use, use, layout->uses)
    for (uint64_t at = use->field.offset;
         at < MIN(use->field.offset + use->field.bytes, layout->bytes); at++)
      use->hottest_byte = MAX(use->hottest_byte, by_byte[at]);
  return placed;
}

static int compare_places(const void *left, const void *right) {
  const struct field *a = left, *b = right;
  return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->bytes, b->bytes);
}

// A period of 0 folds nothing.
static GArray *fold(const GArray *rows, uint64_t period) {
  g_autoptr(GArray) all = NEW_ARRAY(struct field_use);
  EACH (struct prof_offset_counts, row, rows) {
    struct field_use use = {
        {.offset = period ? row->offset % period : row->offset, .bytes = row->bytes},
        row->reads,
        .writes = row->writes};
    g_array_append_val(all, use);
  }
  g_array_sort(all, compare_places);
  GArray *uses = NEW_ARRAY(struct field_use);
  EACH (struct field_use, use, all) {
    if (!uses->len || compare_places(LAST(struct field_use, uses), use) != 0)
      g_array_append_val(uses, (struct field_use){.field = use->field});
    LAST(struct field_use, uses)->reads += use->reads;
    LAST(struct field_use, uses)->writes += use->writes;
  }
  return uses;
}

// Whether the accesses are the same in each `stride` bytes of the period.
static bool repeats(const GArray *uses, uint64_t period, uint64_t stride) {
  EACH (struct field_use, use, uses) {
    struct field next = {.offset = (use->field.offset + stride) % period,
                         .bytes = use->field.bytes};
    if (!bsearch(&next, uses->data, uses->len, sizeof *use, compare_places))
      return false;
  }
  return true;
}

// A small block that is not folded is shown as it is, since its fields may just be alike.
static uint64_t find_stride(const struct context *context, const GArray *rows) {
  enum { LARGEST_UNFOLDED_BYTES = 256 };
  const struct prof_range *size = &context->totals.mib.size;
  uint64_t period = 0;
  EACH (struct prof_offset_counts, row, rows)
    period = gcd_u64(period, row->period);
  bool is_folded = period;
  if (!is_folded && (size->min != size->max || size->max <= LARGEST_UNFOLDED_BYTES))
    return 0;
  period = is_folded ? period : size->max;
  g_autoptr(GArray) uses = fold(rows, period);
  for (uint64_t parts = uses->len; parts > 1; parts--)
    if (uses->len % parts == 0 && period % parts == 0 && repeats(uses, period, period / parts))
      return period / parts;
  return is_folded ? period : 0;
}

struct layout layout_of(const struct context *context) {
  g_autoptr(GArray) rows = rows_of(context);
  const struct element_type *type = context->type;
  struct layout layout = {.type = type && type->fields->len ? type : NULL, .is_whole = true};
  uint64_t placed = 0, all = 0;
  if (layout.type) {
    spread_even_rows(rows, type->bytes);
    layout.bytes = type->bytes;
    layout.uses = NEW_ARRAY(struct field_use);
    EACH (struct field, field, type->fields)
      g_array_append_val(layout.uses, (struct field_use){.field = *field});
    placed = place_all_in_type(&layout, rows);
  } else {
    layout.bytes = find_stride(context, rows);
    layout.uses = fold(rows, layout.bytes);
    EACH (struct field_use, use, layout.uses)
      placed += use->reads + use->writes;
  }
  for (int side = 0; side < SIDES; side++) {
    const struct prof_traffic *traffic = context_traffic(context, side);
    all += traffic ? traffic->reads + traffic->writes : 0;
    layout.is_whole &= has_whole_traffic(context, side) || (side == SIDE_DEVICE && !traffic);
  }
  layout.unplaced = all - MIN(all, placed);
  layout.is_whole &= !layout.unplaced;
  return layout;
}

// Returns false unless the rows have exact offsets, and all the accesses.
static bool heat_from_offsets(const struct context *context, enum side side, uint64_t *heat) {
  const struct prof_traffic *traffic = context_traffic(context, side);
  uint64_t block_bytes = context->totals.mib.size.max, count = 0;
  if (!context->accesses || !traffic || !block_bytes || block_bytes != context->totals.mib.size.min)
    return false;
  EACH (struct prof_offset_counts, row, context->accesses->offsets[side]) {
    if (row->period && row->period < block_bytes)
      return false;
    count += row->reads + row->writes;
    __uint128_t first = (__uint128_t)row->offset * PROF_HEAT_BINS / block_bytes;
    __uint128_t last = ((__uint128_t)(row->offset + row->bytes) * PROF_HEAT_BINS - 1) / block_bytes;
    for (__uint128_t bin = first; bin <= MIN(last, PROF_HEAT_BINS - 1); bin++)
      heat[bin] += row->reads + row->writes;
  }
  return count == traffic->reads + traffic->writes;
}

// The runtime's map has only where accesses start, which will do if each bin is wider than they are.
bool heat_map(const struct context *context, enum side side, uint64_t heat[PROF_HEAT_BINS]) {
  enum { WIDEST_ACCESS_BYTES = 64 };
  const uint64_t *starts = NULL;
  if (side == SIDE_HOST && context->host_detail)
    starts = context->host_detail->heat;
  if (side == SIDE_DEVICE && context->device_detail)
    starts = context->device_detail->heat;
  memset(heat, 0, PROF_HEAT_BINS * sizeof *heat);
  if (!starts)
    return false;
  if (!heat_from_offsets(context, side, heat)) {
    if (context->totals.mib.size.min < PROF_HEAT_BINS * WIDEST_ACCESS_BYTES)
      return false;
    memcpy(heat, starts, PROF_HEAT_BINS * sizeof *heat);
  }
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++)
    if (heat[bin])
      return true;
  return false;
}
