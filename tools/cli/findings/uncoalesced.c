// Finds buffers that a kernel's lanes access far apart. Only detail builds count segments.
#include "findings/kinds.h"

// Rows that are merely not aligned can double the segments.
enum { SCATTER_RATIO = 3, SEGMENT_BYTES = 64, MIN_WASTED_SEGMENTS = 1024 };

struct scatter {
  uint64_t segments, ideal_segments; // Of the launches in which it was scattered.
  uint64_t worst_waste;
  const struct name *worst_kernel;
};

static void add_launch(struct scatter *scatter, const struct prof_dispatch_buffer *buffer,
                       const struct name *kernel) {
  if (!buffer->ideal_segments || buffer->segments / SCATTER_RATIO < buffer->ideal_segments)
    return;
  scatter->segments += buffer->segments;
  scatter->ideal_segments += buffer->ideal_segments;
  if (buffer->segments - buffer->ideal_segments > scatter->worst_waste) {
    scatter->worst_waste = buffer->segments - buffer->ideal_segments;
    scatter->worst_kernel = kernel;
  }
}

void detect_uncoalesced(const struct profile *profile, const struct finding_kind *kind,
                        GArray *findings) {
  g_autofree struct scatter *by_id = g_new0(struct scatter, profile->contexts->len + 1);
  EACH (struct dispatch, dispatch, profile->dispatches)
    for (size_t i = 0; i < dispatch->buffer_count; i++)
      add_launch(&by_id[dispatch->buffers[i].context], &dispatch->buffers[i], dispatch->kernel);

  EACH_POINTER (struct context, context, profile->contexts) {
    const struct scatter *scatter = &by_id[context->id];
    uint64_t waste = scatter->segments - scatter->ideal_segments;
    if (waste < MIN_WASTED_SEGMENTS || !scatter->worst_kernel || !is_worth_advice(context))
      continue;
    struct finding finding = {
        .kind = kind,
        .context = context,
        .bytes = context->totals.peak_bytes,
        .traffic_saving = waste * SEGMENT_BYTES,
        .evidence =
            g_strdup_printf("waves touched %s segments of %d bytes where %s would do, worst in %s",
                            grouped(scatter->segments).text, SEGMENT_BYTES,
                            grouped(scatter->ideal_segments).text, scatter->worst_kernel->brief),
        .advice = g_strdup("let neighbouring lanes access neighbouring elements, or stage the "
                           "data in shared memory"),
    };
    g_array_append_val(findings, finding);
  }
}
