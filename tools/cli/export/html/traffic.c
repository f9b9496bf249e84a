// Writes the page's data on which kernels and launches touched which buffers.
#include "export/html/page.h"

// The launches of one kernel, summed.
struct kernel_sum {
  struct dispatch dispatch;
  uint64_t launches, unmeasured;
};

static json_t *cell_of(const struct prof_dispatch_buffer *buffer) {
  const struct prof_traffic *traffic = &buffer->traffic;
  const uint64_t cell[] = {buffer->context,       traffic->reads,         traffic->bytes_read,
                           traffic->writes,       traffic->bytes_written, buffer->segments,
                           buffer->ideal_segments};
  return json_counts(cell, G_N_ELEMENTS(cell));
}

static json_t *row_of(const struct profile *profile, const struct kernel_sum *sum,
                      const char *name) {
  json_t *cells = json_array();
  for (size_t i = 0; i < sum->dispatch.buffer_count; i++)
    json_array_append_new(cells, cell_of(&sum->dispatch.buffers[i]));
  struct prof_traffic total = dispatch_total(profile, &sum->dispatch).traffic;
  return json_pack("{ss so so so so so}", "name", name, "launches", json_count(sum->launches),
                   "unmeasured", json_count(sum->unmeasured), "read", json_count(total.bytes_read),
                   "written", json_count(total.bytes_written), "cells", cells);
}

static json_t *launch_row(struct page *page, const struct profile *profile,
                          const struct dispatch *dispatch) {
  const struct prof_dispatch *launch = &dispatch->launch;
  struct kernel_sum one = {*dispatch, 1, launch->state != PROF_MEASURED};
  json_t *row = row_of(profile, &one, dispatch_name(dispatch));
  put_count(row, "id", launch->id);
  put_count(row, "ns", launch->time_ns);
  put_text(row, "state", dispatch_state_text(dispatch));
  put_text(row, "queue", dispatch_queue_text(dispatch).text);
  json_object_set_new(row, "grid", json_counts(launch->grid, 3));
  json_object_set_new(row, "workgroup", json_counts(launch->workgroup, 3));
  if (dispatch->is_timed)
    put_count(row, "durationNs", dispatch->duration_ns);
  if (dispatch->stack)
    json_object_set_new(row, "site", page_shown_frame(page, stack_user_frame(dispatch->stack)));
  return row;
}

static void write_kernels(struct page *page, const struct profile *profile) {
  g_autoptr(GArray) sums = NEW_ARRAY(struct kernel_sum);
  struct numbering names = numbering_new();
  EACH (struct dispatch, dispatch, profile->dispatches) {
    unsigned number = number_of(&names, dispatch_kernel_name(dispatch));
    g_array_set_size(sums, names.items->len);
    struct kernel_sum *sum = &g_array_index(sums, struct kernel_sum, number - 1);
    sum->launches++;
    sum->unmeasured += dispatch->launch.state != PROF_MEASURED;
    dispatch_add(&sum->dispatch, dispatch);
  }
  stream_begin_array(&page->stream, "kernels");
  for (size_t i = 0; i < sums->len; i++) {
    struct kernel_sum *sum = &g_array_index(sums, struct kernel_sum, i);
    stream_element(&page->stream, row_of(profile, sum, names.items->pdata[i]));
    g_free(sum->dispatch.buffers);
  }
  stream_end_array(&page->stream);
  numbering_clear(&names);
}

void write_page_traffic(struct page *page, const struct profile *profile) {
  stream_begin_array(&page->stream, "launches");
  for (size_t i = 0; i < MIN(profile->dispatches->len, PAGE_POINTS); i++)
    stream_element(&page->stream, launch_row(page, profile, profile_dispatch(profile, i)));
  stream_end_array(&page->stream);
  write_kernels(page, profile);
}
