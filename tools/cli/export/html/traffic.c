// Writes the page's data on which kernels and launches touched which buffers.
#include "export/html/data.h"

#include "support/numbering.h"

enum { MAX_LAUNCHES = 1000 };

// The launches of one kernel, summed.
struct kernel_sum {
  struct dispatch dispatch;
  const char *name;
  uint64_t launches, unmeasured;
};

static json_t *row_of(const struct dispatch *dispatch, const char *name, uint64_t launches,
                      uint64_t unmeasured) {
  json_t *cells = json_array();
  for (size_t i = 0; i < dispatch->buffer_count; i++) {
    const struct prof_dispatch_buffer *buffer = &dispatch->buffers[i];
    const uint64_t cell[] = {buffer->context, buffer->traffic.bytes_read,
                             buffer->traffic.bytes_written, buffer->segments,
                             buffer->ideal_segments};
    json_array_append_new(cells, json_counts(cell, G_N_ELEMENTS(cell)));
  }
  return json_pack("{so ss so so so}", "id", json_count(dispatch->launch.id), "kernel", name,
                   "launches", json_count(launches), "unmeasured", json_count(unmeasured), "cells",
                   cells);
}

void write_page_traffic(struct json_stream *stream, const struct profile *profile) {
  g_autoptr(GArray) sums = NEW_ARRAY(struct kernel_sum);
  struct numbering kernels = numbering_new();
  size_t count = 0;
  stream_begin_array(stream, "launches");
  EACH (struct dispatch, dispatch, profile->dispatches) {
    bool unmeasured = dispatch->launch.state != PROF_MEASURED;
    count++;
    if (count <= MAX_LAUNCHES)
      stream_element(stream, row_of(dispatch, dispatch_name(dispatch), 1, unmeasured));
    const char *name = dispatch_name(dispatch);
    unsigned number =
        number_of(&kernels, name == dispatch->kernel->brief ? dispatch->kernel->full : name);
    g_array_set_size(sums, kernels.items->len);
    struct kernel_sum *sum = &g_array_index(sums, struct kernel_sum, number - 1);
    sum->name = name;
    sum->launches++;
    sum->unmeasured += unmeasured;
    dispatch_add(&sum->dispatch, dispatch);
  }
  stream_end_array(stream);
  stream_begin_array(stream, "kernels");
  EACH (struct kernel_sum, sum, sums) {
    stream_element(stream, row_of(&sum->dispatch, sum->name, sum->launches, sum->unmeasured));
    g_free(sum->dispatch.buffers);
  }
  stream_end_array(stream);
  numbering_clear(&kernels);
}
