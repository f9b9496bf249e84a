// Writes the page's data on memory over time, thinned to what a chart can show.
#include "export/html/data.h"

#include "analysis/sites.h"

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

// Returns each context's column in a row of layers, by id. A pool's contexts are in no layer: they
// get column 0, which the time then overwrites.
static uint8_t *choose_layers(struct json_stream *stream, const struct profile *profile,
                              size_t *width) {
  uint8_t *columns = g_new0(uint8_t, profile->contexts->len + 1);
  g_autoptr(GPtrArray) calls = group_by_call(profile->contexts, &measures[MEASURE_MAX]);
  size_t count = 0;
  stream_begin_array(stream, "layerContexts");
  EACH_POINTER (struct site, call, calls) {
    if (call->sum.space == PROF_POOL)
      continue;
    count++;
    if (count <= MAX_LAYERS)
      stream_element(stream, json_count(call->sum.id));
    EACH_POINTER (struct context, member, call->members)
      columns[member->id] = MIN(count, MAX_LAYERS + 1);
  }
  stream_end_array(stream);
  *width = MIN(count, MAX_LAYERS) + 2;
  return columns;
}

// A row is the time, the live bytes of each of the largest calls, and those of all the others.
static void write_layers(struct json_stream *stream, const struct profile *profile) {
  size_t width, left = profile->snapshots->len;
  g_autofree uint8_t *columns = choose_layers(stream, profile, &width);
  uint64_t row[MAX_LAYERS + 2] = {0};
  stream_begin_array(stream, "layers");
  EACH (struct snapshot, snapshot, profile->snapshots) {
    EACH (struct prof_live, change, snapshot->changes)
      row[columns[change->context]] += change->bytes;
    row[0] = snapshot->time_ns;
    left--;
    if (left % stride_for(profile->snapshots->len) == 0)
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
                                     json_count(dispatch->launch.id), dispatch_name(dispatch)));
  }
  stream_end_array(stream);
}
