// Writes the page's data on memory over time, thinned to what a chart can show.
#include "html/data.h"

#include "analysis/live.h"
#include "analysis/measures.h"

enum { MAX_POINTS = 1000, MAX_LAYERS = 7 };

static size_t stride_for(size_t count) {
  return count / MAX_POINTS + 1;
}

// A row is the time, RSS, the live bytes of each space, and the highest since the previous row.
static void write_samples(struct json_stream *stream, const GArray *timeline) {
  struct prof_sample row = {0};
  stream_begin_array(stream, "samples");
  for (size_t i = 0; i < timeline->len; i++) {
    const struct prof_sample *sample = &g_array_index(timeline, struct prof_sample, i);
    row.time_ns = sample->time_ns;
    row.rss_bytes = MAX(row.rss_bytes, sample->rss_bytes);
    for (int space = 0; space < PROF_SPACES; space++) {
      row.live_bytes[space] = sample->live_bytes[space];
      row.highest_bytes[space] = MAX(row.highest_bytes[space], sample->highest_bytes[space]);
    }
    if ((timeline->len - 1 - i) % stride_for(timeline->len))
      continue;
    stream_element(stream, json_counts((uint64_t *)&row, sizeof row / sizeof(uint64_t)));
    row = (struct prof_sample){0};
  }
  stream_end_array(stream);
}

static GPtrArray *choose_layers(const struct profile *profile) {
  GPtrArray *contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space != PROF_POOL)
      g_ptr_array_add(contexts, context);
  sort_contexts(contexts, &measures[MEASURE_MAX]);
  g_ptr_array_set_size(contexts, MIN(contexts->len, MAX_LAYERS));
  return contexts;
}

// A row is the time, the live bytes of each of the largest contexts, and those of all the others.
static void write_layers(struct json_stream *stream, const struct profile *profile) {
  g_autoptr(GPtrArray) layers = choose_layers(profile);
  g_autofree struct amount *live = g_new0(struct amount, profile->contexts->len + 1);
  stream_begin_array(stream, "layerContexts");
  EACH_POINTER (struct context, context, layers)
    stream_element(stream, json_count(context->id));
  stream_end_array(stream);
  stream_begin_array(stream, "layers");
  uint64_t total = 0, left = profile->snapshots->len;
  EACH (struct snapshot, snapshot, profile->snapshots) {
    apply_snapshot(live, snapshot);
    EACH (struct prof_live, change, snapshot->changes)
      total += profile_context(profile, change->context)->space == PROF_POOL ? 0 : change->bytes;
    if (--left % stride_for(profile->snapshots->len))
      continue;
    uint64_t row[MAX_LAYERS + 2] = {snapshot->time_ns}, others = total;
    size_t width = 1;
    EACH_POINTER (struct context, context, layers)
      others -= row[width++] = live[context->id].bytes;
    row[width++] = others;
    stream_element(stream, json_counts(row, width));
  }
  stream_end_array(stream);
}

void write_page_history(struct json_stream *stream, const struct profile *profile) {
  write_samples(stream, profile->timeline);
  write_layers(stream, profile);
  stream_begin_array(stream, "marks");
  EACH (struct snapshot, snapshot, profile->snapshots)
    if (snapshot->mark && snapshot->mark % stride_for(profile->snapshots->len) == 0)
      stream_element(stream, json_pack("[o o s]", json_count(snapshot->time_ns),
                                       json_count(snapshot->mark), snapshot->label));
  stream_end_array(stream);
  stream_begin_array(stream, "launchTimes");
  for (size_t i = 0; i < profile->dispatches->len; i += stride_for(profile->dispatches->len)) {
    const struct dispatch *dispatch = &g_array_index(profile->dispatches, struct dispatch, i);
    stream_element(stream, json_pack("[o o s]", json_count(dispatch->launch.time_ns),
                                     json_count(dispatch->launch.id), dispatch->kernel->brief));
  }
  stream_end_array(stream);
}
