// Sums one launch's counts by buffer, gives them to the buffers, and writes the dispatch's record.
#include "gpu/counters/counts.h"

#include "base/array.h"
#include "gpu/buffers/host_use.h"
#include "gpu/common/dispatch.h"

struct buffer_sum {
  struct buffer *buffer;
  struct prof_dispatch_buffer figures;
  const struct gpu_detail *detail;
  bool is_opaque;
};

// Both keep their memory from one launch to the next.
static struct array sums, dispatch_rows;

static struct buffer_sum *sum_of(struct buffer *buffer) {
  if (!buffer->scratch_index) {
    struct buffer_sum *added = array_grow(&sums, sizeof *added, 1);
    if (!added) {
      buffer_mark_unmeasured(buffer);
      return NULL;
    }
    *added = (struct buffer_sum){.buffer = buffer};
    buffer->scratch_index = sums.count;
  }
  return (struct buffer_sum *)sums.items + buffer->scratch_index - 1;
}

void counts_add(struct buffer *buffer, uint64_t site, uint64_t count) {
  struct buffer_sum *sum = sum_of(buffer);
  if (!sum)
    return;
  enum gpu_access_kind kind = gpu_site_kind(site);
  uint64_t accesses = count * gpu_key_bits(site, GPU_KEY_ACCESSES, GPU_KEY_KIND);
  uint64_t bytes = count * gpu_site_bytes(site);
  struct prof_traffic *traffic = &sum->figures.traffic;
  sum->is_opaque |= kind == GPU_OPAQUE;
  sum->figures.accesses += accesses;
  if (kind == GPU_READ || kind == GPU_ATOMIC) {
    traffic->reads += accesses;
    traffic->bytes_read += bytes;
  }
  if (kind == GPU_WRITE || kind == GPU_ATOMIC) {
    traffic->writes += accesses;
    traffic->bytes_written += bytes;
  }
}

void counts_add_detail(struct buffer *buffer, const struct gpu_detail *detail) {
  struct buffer_sum *sum = sum_of(buffer);
  if (sum)
    sum->detail = detail;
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

static void add_to_buffer(struct buffer_sum *sum, struct buffer_event *event) {
  struct buffer *buffer = sum->buffer;
  struct byte_range whole = {buffer->range.start, buffer->range.end};
  struct use use = {.kind = USE_KERNEL,
                    .read = sum->figures.traffic.reads ? whole : (struct byte_range){0}};
  const struct gpu_detail *detail = sum->detail;
  if (detail) {
    sum->figures.segments = detail->segments;
    sum->figures.ideal_segments = detail->ideal_segments;
    use_log_add_heat(buffer, detail->heat);
    if (detail->write_hash_sum == gpu_address_hash(whole.end) - gpu_address_hash(whole.start))
      use.written = whole;
  }
  block_add_device(buffer->block, sum->figures.accesses, &sum->figures.traffic);
  for (use.buffer = buffer; use.buffer; use.buffer = use.buffer->parent) {
    add_dispatch_row(use.buffer->block->context_id, &sum->figures);
    use_log_launch_used(event, &use);
    host_use_watch(use.buffer);
  }
}

void counts_finish(struct prof_dispatch *dispatch, struct buffer_event *event) {
  dispatch_rows.count = 0;
  for (size_t i = 0; i < sums.count; i++) {
    struct buffer_sum *sum = (struct buffer_sum *)sums.items + i;
    sum->buffer->scratch_index = 0;
    if (!sum->is_opaque) {
      add_to_buffer(sum, event);
      continue;
    }
    for (struct buffer *buffer = sum->buffer; buffer; buffer = buffer->parent)
      buffer_mark_unmeasured(buffer);
    if (dispatch->state == PROF_MEASURED)
      dispatch->state = PROF_OPAQUE_ACCESS;
  }
  sums.count = 0;
  use_log_launch_ended(event);
  dispatch_write(dispatch, dispatch_rows.items,
                 dispatch->state == PROF_MEASURED ? dispatch_rows.count : 0);
}
