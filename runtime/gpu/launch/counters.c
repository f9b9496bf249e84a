// Writes the table that a launch reads, and reads the counters that it leaves.
#include "gpu/launch/counters.h"

#include "base/array.h"
#include "gpu/common/dispatch.h"

#include <string.h>

// Stripes keep waves from queueing for one address, but each has to be copied back and summed.
enum { MAX_STRIPES = 64, MAX_STRIPED_ROWS = 512 };

// The rows of the record that is being made. They keep their memory from one launch to the next.
static struct array dispatch_rows;

struct layout layout_for(const struct buffer_map *map, uint64_t features, uint32_t unit_count) {
  bool has_lines = features & GPU_USES_UNIT_LINES, has_detail = features & GPU_USES_DETAIL;
  uint32_t stripes = has_lines ? 1 : MAX_STRIPES;
  while (stripes > 1 && stripes * map->row_count > MAX_STRIPED_ROWS)
    stripes /= 2;
  size_t detail_rows = has_detail ? map->row_count : 0;

  struct layout layout = {{map->segment_count, map->row_count, stripes - 1, .one = 1},
                          features,
                          .unit_count = has_lines ? unit_count : 0};
  struct gpu_table *header = &layout.header;
  header->extents_offset = sizeof *header + (map->segment_count + 1) * sizeof(struct gpu_segment);
  layout.table_bytes = header->extents_offset + detail_rows * sizeof(struct gpu_extent);
  header->details_offset = sizeof(struct gpu_counters) +
                           layout.unit_count * GPU_LINES_PER_UNIT * sizeof(struct gpu_unit_line);
  header->faults_offset = header->details_offset + detail_rows * sizeof(struct gpu_detail);
  header->rows_offset =
      header->faults_offset + (has_detail ? GPU_MAX_FAULTS * sizeof(struct gpu_fault) : 0);
  layout.counters_bytes = layout_used_bytes(&layout, stripes);
  return layout;
}

static uint64_t used_stripes(const struct layout *layout, uint64_t groups_x) {
  return min_u64(layout->header.stripe_mask + 1, max_u64(groups_x, 1));
}

size_t layout_used_bytes(const struct layout *layout, uint64_t groups_x) {
  return layout->header.rows_offset +
         used_stripes(layout, groups_x) * layout->header.row_count * sizeof(struct gpu_row);
}

void table_write(void *table, const struct buffer_map *map, const struct layout *layout) {
  struct gpu_table *header = table;
  *header = layout->header;
  memcpy(header + 1, map->segments, (map->segment_count + 1) * sizeof *map->segments);
  struct gpu_extent *extents = (void *)((char *)table + header->extents_offset);
  for (size_t row = 1; row < map->row_count && (layout->features & GPU_USES_DETAIL); row++) {
    const struct buffer *buffer = map->rows[row], *outer = buffer;
    while (outer->parent)
      outer = outer->parent;
    extents[row] = (struct gpu_extent){buffer->block->address, buffer->block->bytes,
                                       outer->block->address, outer->block->bytes, outer->is_freed};
  }
}

static void add_row(struct gpu_row *sum, const struct gpu_row *more) {
  for (int cell = 0; cell < GPU_CELLS; cell++)
    sum->cells[cell] += more->cells[cell];
}

// Adds the other stripes and the units' lines to the first stripe, and returns that.
static struct gpu_row *gather_rows(char *counters, const struct layout *layout, uint64_t groups_x) {
  size_t row_count = layout->header.row_count;
  struct gpu_row *rows = (void *)(counters + layout->header.rows_offset);
  for (size_t stripe = 1; stripe < used_stripes(layout, groups_x); stripe++)
    for (size_t row = 1; row < row_count; row++)
      add_row(&rows[row], &rows[stripe * row_count + row]);
  const struct gpu_unit_line *lines = (void *)(counters + sizeof(struct gpu_counters));
  for (size_t i = 0; i < layout->unit_count * GPU_LINES_PER_UNIT; i++)
    if (lines[i].row && lines[i].row < row_count)
      add_row(&rows[lines[i].row], &lines[i].counts);
  return rows;
}

static struct prof_dispatch_buffer figures_of(const struct gpu_row *row) {
  uint64_t counts[GPU_ACCESS_KINDS] = {0}, bytes[GPU_ACCESS_KINDS];
  for (int kind = 0; kind < GPU_ACCESS_KINDS; kind++) {
    const uint64_t *cells = &row->cells[kind * GPU_CELLS_PER_KIND];
    bytes[kind] = cells[GPU_EXTRA_BYTES];
    for (int width = 0; width < GPU_WIDTHS; width++) {
      counts[kind] += cells[width];
      bytes[kind] += cells[width] << width;
    }
  }
  return (struct prof_dispatch_buffer){
      .accesses = counts[GPU_READ] + counts[GPU_WRITE] + counts[GPU_ATOMIC],
      .traffic = {counts[GPU_READ] + counts[GPU_ATOMIC], counts[GPU_WRITE] + counts[GPU_ATOMIC],
                  bytes[GPU_READ] + bytes[GPU_ATOMIC], bytes[GPU_WRITE] + bytes[GPU_ATOMIC]}};
}

// A context's buffers tend to be neighbours, so looking a few rows back merges most. Readers add
// up the rest.
static void add_dispatch_row(uint64_t context, const struct prof_dispatch_buffer *figures) {
  enum { LOOK_BACK = 16 };
  struct prof_dispatch_buffer *rows = dispatch_rows.items, *row = NULL;
  for (size_t back = 1; back <= min_u64(dispatch_rows.count, LOOK_BACK) && !row; back++)
    if (rows[dispatch_rows.count - back].context == context)
      row = &rows[dispatch_rows.count - back];
  if (!row) {
    row = array_grow(&dispatch_rows, sizeof *row, 1);
    if (!row)
      return;
    *row = (struct prof_dispatch_buffer){.context = context};
  }
  for (size_t i = 1; i < sizeof *row / sizeof(uint64_t); i++)
    ((uint64_t *)row)[i] += ((const uint64_t *)figures)[i];
}

static void add_to_buffer(struct buffer *buffer, struct prof_dispatch_buffer *figures,
                          const struct gpu_detail *detail, struct buffer_event *event) {
  struct byte_range whole = {buffer->block->address, buffer->block->address + buffer->block->bytes};
  struct use use = {.kind = USE_KERNEL,
                    .read = figures->traffic.reads ? whole : (struct byte_range){0}};
  if (detail) {
    figures->segments = detail->segments;
    figures->ideal_segments = detail->ideal_segments;
    use_log_add_heat(buffer, detail->heat);
    if (detail->write_hash_sum == gpu_address_hash(whole.end) - gpu_address_hash(whole.start))
      use.written = whole;
  }
  block_add_device(buffer->block, figures->accesses, &figures->traffic);
  for (use.buffer = buffer; use.buffer; use.buffer = use.buffer->parent) {
    add_dispatch_row(use.buffer->block->context_id, figures);
    use_log_launch_used(event, &use);
  }
}

static void add_faults(struct gpu_fault *faults, const struct buffer_map *map) {
  for (struct gpu_fault *fault = faults; fault < faults + GPU_MAX_FAULTS; fault++) {
    if (!fault->key || !fault->row || fault->row >= map->row_count)
      continue;
    struct block *block = map->rows[fault->row]->block;
    enum prof_fault_kind kind = fault->is_after_free      ? PROF_USE_AFTER_FREE
                                : fault->kind == GPU_READ ? PROF_INVALID_READ
                                                          : PROF_INVALID_WRITE;
    fault->source_location[GPU_LOCATION_BYTES - 1] = '\0';
    block_device_fault(block, kind, fault->source_location, fault->address - block->address,
                       fault->bytes, fault->count);
    map->rows[fault->row]->usage.flags |= PROF_USE_UNSEEN;
  }
}

static bool has_heat(const struct gpu_detail *detail) {
  uint64_t any = 0;
  for (int bin = 0; bin < GPU_HEAT_BINS; bin++)
    any |= detail->heat[bin];
  return any;
}

static void add_counts(char *counters, const struct buffer_map *map, const struct layout *layout,
                       uint64_t groups_x, struct buffer_event *event) {
  const struct gpu_row *rows = gather_rows(counters, layout, groups_x);
  const struct gpu_detail *details = layout->features & GPU_USES_DETAIL
                                         ? (void *)(counters + layout->header.details_offset)
                                         : NULL;
  for (size_t row = 1; row < map->row_count; row++) {
    struct prof_dispatch_buffer figures = figures_of(&rows[row]);
    if (figures.accesses)
      add_to_buffer(map->rows[row], &figures,
                    details && has_heat(&details[row]) ? &details[row] : NULL, event);
  }
  if (details)
    add_faults((void *)(counters + layout->header.faults_offset), map);
}

void counters_read(void *counters, const struct buffer_map *map, const struct layout *layout,
                   struct prof_dispatch *dispatch, struct buffer_event *event) {
  dispatch_rows.count = 0;
  if (!counters) {
    dispatch->state = PROF_COUNTERS_LOST;
  } else {
    uint64_t width = max_u64(dispatch->workgroup[0], 1);
    add_counts(counters, map, layout, (dispatch->grid[0] + width - 1) / width, event);
    if (((const struct gpu_counters *)counters)->has_opaque_access)
      dispatch->state = PROF_OPAQUE_ACCESS;
  }
  for (size_t row = 1; row < map->row_count && dispatch->state != PROF_MEASURED; row++)
    buffer_mark_unmeasured(map->rows[row]);
  use_log_launch_ended(event);
  dispatch_write(dispatch, dispatch_rows.items,
                 dispatch->state == PROF_MEASURED ? dispatch_rows.count : 0);
}
