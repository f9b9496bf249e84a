// Writes when GPU buffers were held and used, and when each stream ran kernels.
#include "analysis/measures.h"
#include "export/html/page.h"
#include "findings/kinds.h"

enum { MAX_BUFFERS = 200, NS_PER_MS = 1000000 };

struct span {
  uint64_t start_ns, end_ns;
  uint64_t first, launches; // The index of its first launch, and how many it stands for.
};

// A stream's launches are measured or not. A buffer's read it or write it.
enum { MEASURED = 0, UNMEASURED = 1, READS = 0, WRITES = 1 };
struct lane {
  GArray *spans[2]; // struct span
};

static void clear_lane(void *element) {
  struct lane *lane = element;
  for (int kind = 0; kind < 2; kind++)
    g_clear_pointer(&lane->spans[kind], g_array_unref);
}

static GArray *lanes_new(void) {
  GArray *lanes = NEW_ARRAY(struct lane);
  g_array_set_clear_func(lanes, clear_lane);
  return lanes;
}

static struct lane *lane_at(GArray *lanes, size_t index) {
  while (lanes->len <= index)
    g_array_append_vals(lanes, &(struct lane){{NEW_ARRAY(struct span), NEW_ARRAY(struct span)}}, 1);
  return &g_array_index(lanes, struct lane, index);
}

// A launch that was not timed is an instant, at the time of its call.
static struct span span_of(const struct profile *profile, size_t index) {
  const struct dispatch *dispatch = profile_dispatch(profile, index);
  uint64_t start_ns = dispatch->is_timed ? dispatch->start_ns : dispatch->launch.time_ns;
  return (struct span){start_ns, start_ns + dispatch->duration_ns, index, 1};
}

// Launches beyond those that the page lists are joined where a chart would draw them on one spot.
static void add_launch(GArray *spans, const struct profile *profile, size_t index) {
  struct span span = span_of(profile, index), *last = spans->len ? LAST(struct span, spans) : NULL;
  uint64_t gap_ns = profile_duration_ns(profile) / PAGE_POINTS;
  if (!last || last->first < PAGE_POINTS || span.start_ns > last->start_ns + gap_ns) {
    g_array_append_val(spans, span);
    return;
  }
  last->start_ns = MIN(last->start_ns, span.start_ns);
  last->end_ns = MAX(last->end_ns, span.end_ns);
  last->launches++;
}

static json_t *json_of_spans(const GArray *spans) {
  json_t *rows = json_array();
  EACH (struct span, span, spans)
    json_array_append_new(rows, json_counts((uint64_t *)span, sizeof *span / sizeof(uint64_t)));
  return rows;
}

static void write_streams(struct json_stream *stream, const struct profile *profile) {
  g_autoptr(GArray) lanes = lanes_new();
  struct numbering names = numbering_new();
  for (size_t i = 0; i < profile->dispatches->len; i++) {
    const struct dispatch *dispatch = profile_dispatch(profile, i);
    size_t index = number_of(&names, intern(dispatch_queue_text(dispatch).text)) - 1;
    int kind = dispatch->launch.state == PROF_MEASURED ? MEASURED : UNMEASURED;
    add_launch(lane_at(lanes, index)->spans[kind], profile, i);
  }
  stream_begin_array(stream, "streams");
  for (size_t i = 0; i < lanes->len; i++)
    stream_element(stream,
                   json_pack("{ss so so}", "name", names.items->pdata[i], "measured",
                             json_of_spans(lane_at(lanes, i)->spans[MEASURED]), "unmeasured",
                             json_of_spans(lane_at(lanes, i)->spans[UNMEASURED])));
  stream_end_array(stream);
  numbering_clear(&names);
}

static void widen(struct span *span, const struct lane *lane) {
  for (int kind = 0; kind < 2; kind++) {
    EACH (struct span, use, lane->spans[kind]) {
      span->start_ns = MIN(span->start_ns, use->start_ns);
      span->end_ns = MAX(span->end_ns, use->end_ns);
    }
  }
}

// From the first allocation to the last free, whose times are from a coarse clock.
static struct span time_held(const struct profile *profile, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  uint64_t end_ns = profile_duration_ns(profile);
  if (!totals->live_blocks)
    end_ns = MIN(end_ns, (totals->last_free_ms + 1) * NS_PER_MS);
  return (struct span){.start_ns = MIN(totals->first_alloc_ms * NS_PER_MS, end_ns),
                       .end_ns = end_ns};
}

static void add_unused(GArray *spans, uint64_t start_ns, uint64_t end_ns) {
  if (start_ns < end_ns)
    g_array_append_vals(spans, &(struct span){.start_ns = start_ns, .end_ns = end_ns}, 1);
}

// Copies and sets have no times, but the launches around them do. So it was unused until the last
// launch before its first use, and from the first launch after its last.
static GArray *times_unused(const struct profile *profile, const struct context *context,
                            const struct lane *lane, struct span held) {
  GArray *spans = NEW_ARRAY(struct span);
  if (!knows_timeline(profile, context))
    return spans;
  const struct prof_usage *usage = context->usage;
  if (!usage->used_blocks) {
    add_unused(spans, held.start_ns, held.end_ns);
    return spans;
  }
  size_t count = profile->dispatches->len;
  if (usage->lead_launches && usage->first_use_launches && usage->first_use_launches <= count)
    add_unused(spans, held.start_ns,
               profile_dispatch(profile, usage->first_use_launches - 1)->launch.time_ns);
  if (usage->tail_launches && usage->last_use_launches < count) {
    struct span used = {.end_ns =
                            profile_dispatch(profile, usage->last_use_launches)->launch.time_ns};
    widen(&used, lane);
    add_unused(spans, used.end_ns, held.end_ns);
  }
  return spans;
}

static json_t *buffer_row(const struct profile *profile, const struct context *context,
                          const struct lane *lane) {
  struct span held = time_held(profile, context);
  widen(&held, lane);
  g_autoptr(GArray) unused = times_unused(profile, context, lane, held);
  return json_pack("{so so so so so so sb}", "context", json_count(context->id), "startNs",
                   json_count(held.start_ns), "endNs", json_count(held.end_ns), "reads",
                   json_of_spans(lane->spans[READS]), "writes", json_of_spans(lane->spans[WRITES]),
                   "unused", json_of_spans(unused), "isMeasured", has_device_traffic(context));
}

static bool is_gpu_buffer(const struct context *context) {
  bool is_gpus = context->usage || context->space == PROF_DEVICE || context->space == PROF_OPENCL;
  return is_gpus && context->space != PROF_SHARED && context->totals.peak_bytes;
}

static void write_buffers(struct json_stream *stream, const struct profile *profile) {
  g_autoptr(GPtrArray) buffers = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (is_gpu_buffer(context))
      g_ptr_array_add(buffers, context);
  stream_member(stream, "bufferCount", json_count(buffers->len));
  sort_contexts(buffers, &measures[MEASURE_MAX]);
  g_ptr_array_set_size(buffers, MIN(buffers->len, MAX_BUFFERS));
  g_autoptr(GArray) lanes = lanes_new();
  g_autofree size_t *numbers = g_new0(size_t, profile->contexts->len + 1); // 0 if it has no lane.
  for (size_t i = 0; i < buffers->len; i++)
    numbers[((struct context *)buffers->pdata[i])->id] = i + 1;
  for (size_t i = 0; i < profile->dispatches->len; i++) {
    const struct dispatch *dispatch = profile_dispatch(profile, i);
    for (size_t j = 0; j < dispatch->buffer_count; j++) {
      const struct prof_dispatch_buffer *buffer = &dispatch->buffers[j];
      size_t number = numbers[buffer->context];
      if (number && buffer->traffic.reads)
        add_launch(lane_at(lanes, number - 1)->spans[READS], profile, i);
      if (number && buffer->traffic.writes)
        add_launch(lane_at(lanes, number - 1)->spans[WRITES], profile, i);
    }
  }
  stream_begin_array(stream, "buffers");
  for (size_t i = 0; i < buffers->len; i++)
    stream_element(stream, buffer_row(profile, buffers->pdata[i], lane_at(lanes, i)));
  stream_end_array(stream);
}

// The times of different processes have nothing to do with each other.
void write_page_buffers(struct page *page, const struct profile *profile) {
  if (profile->processes->len > 1)
    return;
  write_streams(&page->stream, profile);
  write_buffers(&page->stream, profile);
}
