// Sums one launch's counts by buffer, gives them to the buffers, and writes the dispatch's record.
#include "gpu/counters/counts.h"

#include "base/array.h"
#include "format/mib.h"
#include "gpu/buffers/host_use.h"
#include "gpu/common/dispatch.h"

struct buffer_sum {
  struct buffer *buffer;
  struct prof_dispatch_buffer figures;
  const struct gpu_detail *detail;
  bool is_opaque, has_bitmap;
  struct site_bytes most_read, most_written, most_read_first;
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

static void keep_larger(struct site_bytes *largest, uint64_t site, uint64_t bytes) {
  if (bytes > largest->bytes)
    *largest = (struct site_bytes){site, bytes};
}

void counts_add(struct buffer *buffer, struct sources *sources, uint64_t site, uint64_t count) {
  struct buffer_sum *sum = sum_of(buffer);
  if (!sum)
    return;
  enum gpu_access_kind kind = gpu_site_kind(site);
  sum->is_opaque |= kind == GPU_OPAQUE;
  if (kind == GPU_OPAQUE)
    return;
  uint64_t accesses = count * gpu_key_bits(site, GPU_KEY_ACCESSES, GPU_KEY_KIND);
  uint64_t bytes = count * gpu_site_bytes(site);
  bool reads = kind != GPU_WRITE, writes = kind != GPU_READ;
  struct prof_site_counts counts = {
      sources_site_id(sources, site), accesses,
      .traffic = {reads * accesses, writes * accesses, reads * bytes, writes * bytes}};
  block_add_device(buffer->block, &counts);
  sum->figures.accesses += accesses;
  prof_traffic_add(&sum->figures.traffic, &counts.traffic);
  keep_larger(&sum->most_read, counts.site, counts.traffic.bytes_read);
  keep_larger(&sum->most_written, counts.site, counts.traffic.bytes_written);
}

void counts_add_metric(struct buffer *buffer, struct sources *sources, struct gpu_entry entry) {
  struct buffer_sum *sum = sum_of(buffer);
  enum gpu_metric metric = gpu_key_bits(entry.key, GPU_KEY_STRIPE, GPU_KEY_SEGMENT);
  struct prof_site_counts counts = {.site = sources_site_id(sources, entry.key)};
  uint64_t *figures[] = {[GPU_STEPS] = &counts.steps,
                         [GPU_IDEAL_STEPS] = &counts.ideal_steps,
                         [GPU_STRIDES] = &counts.strides,
                         [GPU_STRIDE_BYTES] = &counts.stride_bytes,
                         [GPU_STRIDE_SQUARES] = &counts.stride_squares};
  if (!sum)
    return;
  if (metric == GPU_RUNS) {
    counts_add(buffer, sources, entry.key, entry.count);
  } else if (metric == GPU_FIRST_READ_BYTES) {
    keep_larger(&sum->most_read_first, counts.site, entry.count);
  } else if (metric < COUNT_OF(figures)) {
    *figures[metric] = entry.count;
    block_add_device(buffer->block, &counts);
  }
  if (buffer->block->space != PROF_SHARED) {
    sum->figures.segments += counts.steps;
    sum->figures.ideal_segments += counts.ideal_steps;
  }
}

void counts_add_detail(struct buffer *buffer, const struct gpu_detail *detail, bool has_bitmap) {
  struct buffer_sum *sum = sum_of(buffer);
  if (!sum)
    return;
  sum->detail = detail;
  sum->has_bitmap = has_bitmap;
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
  const struct prof_traffic *traffic = &sum->figures.traffic;
  struct use use = {.kind = USE_KERNEL,
                    .read = traffic->reads ? whole : (struct byte_range){0},
                    .may_write = traffic->writes,
                    .read_first = traffic->writes ? sum->most_read_first : sum->most_read,
                    .output = traffic->reads ? (struct site_bytes){0} : sum->most_written};
  const struct gpu_detail *detail = sum->detail;
  if (detail) {
    sum->figures.distinct_bytes = detail->distinct_bytes;
    sum->figures.accesses_in_distinct = sum->has_bitmap ? sum->figures.accesses : 0;
    use_log_add_heat(buffer, detail->heat);
    if (detail->write_hash_sum == gpu_address_hash(whole.end) - gpu_address_hash(whole.start))
      use.written = whole;
  }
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
