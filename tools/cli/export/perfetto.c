// Exports the timeline, marks and launches as a JSON trace, for Perfetto and chrome://tracing.
#include "export/export.h"
#include "export/json_stream.h"
#include "support/numbering.h"

// The trace has one process, whose threads are its tracks.
enum { TRACE_PID = 1, MARK_TRACK = 1, FIRST_LAUNCH_TRACK = 2 };

static json_t *event(const char *phase, const char *name, uint64_t time_ns, int track,
                     json_t *arguments) {
  json_t *object =
      json_pack("{ss ss ss sf si si so}", "ph", phase, "cat", "memory", "name", name, "ts",
                time_ns / 1e3, "pid", TRACE_PID, "tid", track, "args", arguments);
  if (g_str_equal(phase, "i"))
    put_text(object, "s", "t"); // An instant on its own track only.
  return object;
}

static json_t *name_event(const char *what, int track, const char *name) {
  return event("M", what, 0, track, json_pack("{ss}", "name", name));
}

static json_t *counter(const char *name, uint64_t time_ns, uint64_t bytes) {
  return event("C", name, time_ns, MARK_TRACK, json_pack("{so}", "bytes", json_count(bytes)));
}

// A value holds until the next, so a high between two samples gets a point of its own.
static void write_space(struct json_stream *stream, const struct profile *profile, int space) {
  uint64_t last_ns = 0, last_bytes = 0;
  EACH (struct prof_sample, sample, profile->timeline) {
    uint64_t highest = sample->highest_bytes[space], live = sample->live_bytes[space];
    if (highest > MAX(live, last_bytes))
      stream_element(stream,
                     counter(space_names[space], last_ns / 2 + sample->time_ns / 2, highest));
    stream_element(stream, counter(space_names[space], sample->time_ns, live));
    last_ns = sample->time_ns;
    last_bytes = live;
  }
}

static json_t *launch_arguments(const struct profile *profile, const struct dispatch *dispatch) {
  json_t *arguments = json_object(), *buffers = json_array();
  put_count(arguments, "dispatch", dispatch->launch.id);
  put_text(arguments, "state", dispatch_state_text(dispatch));
  put_text(arguments, "tier", dispatch_tier_text(dispatch));
  double bandwidth;
  if (dispatch_bandwidth(profile, dispatch, &bandwidth))
    json_object_set_new(arguments, "gb_per_second", json_number(bandwidth));
  const struct frame *frame = dispatch->stack ? stack_user_frame(dispatch->stack) : NULL;
  g_autofree char *launch_site = frame ? frame_text(frame) : NULL;
  put_text(arguments, "launched_at", launch_site);
  json_object_set_new(arguments, "grid", json_counts(dispatch->launch.grid, 3));
  json_object_set_new(arguments, "workgroup", json_counts(dispatch->launch.workgroup, 3));
  for (size_t i = 0; i < dispatch->buffer_count; i++) {
    const struct prof_dispatch_buffer *buffer = &dispatch->buffers[i];
    g_autofree char *site = context_text(profile_context(profile, buffer->context), 1);
    json_array_append_new(buffers,
                          json_pack("{ss so so}", "site", site, "bytes_read",
                                    json_count(buffer->traffic.bytes_read), "bytes_written",
                                    json_count(buffer->traffic.bytes_written)));
  }
  json_object_set_new(arguments, "buffers", buffers);
  return arguments;
}

// Names the track if it is new. Tracks are told apart by their names.
static int track_named(struct json_stream *stream, struct numbering *tracks, const char *name) {
  size_t known = tracks->items->len, number = number_of(tracks, intern(name));
  int track = FIRST_LAUNCH_TRACK + (int)number - 1;
  if (number > known)
    stream_element(stream, name_event("thread_name", track, name));
  return track;
}

// A launch that was timed is a slice. Any other is an instant, at the time of its call.
static void write_launches(struct json_stream *stream, const struct profile *profile,
                           struct numbering *tracks) {
  EACH (struct dispatch, dispatch, profile->dispatches) {
    int track = track_named(stream, tracks, dispatch_queue_text(dispatch).text);
    const char *name = dispatch_name(dispatch);
    json_t *arguments = launch_arguments(profile, dispatch);
    if (!dispatch->is_timed) {
      stream_element(stream, event("i", name, dispatch->launch.time_ns, track, arguments));
      continue;
    }
    json_t *slice = event("X", name, dispatch->start_ns, track, arguments);
    json_object_set_new(slice, "dur", json_real(dispatch->duration_ns / 1e3));
    stream_element(stream, slice);
  }
}

static void write_ranges(struct json_stream *stream, const struct profile *profile,
                         struct numbering *tracks) {
  EACH (struct range_slice, range, profile->slices) {
    int track =
        track_named(stream, tracks, short_text("ranges of thread %" PRIu64, range->thread).text);
    json_t *slice =
        event("X", range->name, range->start_ns, track, json_pack("{ss}", "range", range->path));
    json_object_set_new(slice, "dur", json_real(range->duration_ns / 1e3));
    stream_element(stream, slice);
  }
}

static void write_perfetto(const struct profile *profile, FILE *out) {
  struct json_stream *stream = &(struct json_stream){.out = out};
  stream_begin_array(stream, "traceEvents");
  stream_element(stream,
                 name_event("process_name", MARK_TRACK, profile_process(profile, 0)->command));
  stream_element(stream, name_event("thread_name", MARK_TRACK, "marks"));
  for (int space = 0; space < PROF_SPACES; space++)
    if (profile->peaks[space].bytes)
      write_space(stream, profile, space);
  EACH (struct prof_sample, sample, profile->timeline)
    if (sample->rss_bytes)
      stream_element(stream, counter("RSS", sample->time_ns, sample->rss_bytes));
  EACH (struct snapshot, snapshot, profile->snapshots)
    if (snapshot->mark)
      stream_element(stream, event("i", snapshot->label, snapshot->time_ns, MARK_TRACK,
                                   json_pack("{so}", "mark", json_count(snapshot->mark))));
  struct numbering tracks = numbering_new();
  write_launches(stream, profile, &tracks);
  write_ranges(stream, profile, &tracks);
  numbering_clear(&tracks);
  stream_end_array(stream);
  stream_end(stream);
}

const struct exporter perfetto_exporter = {
    .name = "perfetto",
    .description = "memory over time with marks and launches, for ui.perfetto.dev",
    .write = write_perfetto};
