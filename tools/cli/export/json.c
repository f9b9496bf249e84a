// Exports the whole model as JSON, with one context or dispatch to a line.
#include "analysis/growth.h"
#include "export/export.h"
#include "export/json_parts.h"
#include "source_lookup/types.h"

enum { JSON_VERSION = 1 };

static void put_rate(json_t *object, const char *per, const struct prof_growth *rate) {
  if (!rate->bytes && !rate->blocks)
    return;
  json_object_set_new(object, short_text("bytes_per_%s", per).text, json_number(rate->bytes));
  json_object_set_new(object, short_text("blocks_per_%s", per).text, json_number(rate->blocks));
}

static void write_growth(struct json_stream *stream, const struct profile *profile) {
  struct growth growth = find_growth(profile);
  if (growth.measured) {
    stream_begin_array(stream, "growth");
    EACH_POINTER (struct context, context, growth.contexts) {
      json_t *object = json_pack("{so}", "context", json_count(context->id));
      put_rate(object, growth.unit == PROF_PER_MARK ? "mark" : "second",
               &context->summary.growth[growth.unit]);
      put_rate(object, "launch", &context->summary.per_launch);
      put_rate(object, "allocation", &context->summary.per_allocation);
      stream_element(stream, object);
    }
    stream_end_array(stream);
  }
  growth_clear(&growth);
}

static void write_marks(struct json_stream *stream, const struct profile *profile) {
  uint64_t live_bytes[PROF_SPACES] = {0};
  stream_begin_array(stream, "marks");
  EACH (struct snapshot, snapshot, profile->snapshots) {
    EACH (struct prof_live, change, snapshot->changes)
      live_bytes[profile_context(profile, change->context)->space] += change->bytes;
    if (!snapshot->mark)
      continue;
    json_t *live = json_object();
    for (int space = 0; space < PROF_SPACES; space++)
      if (profile->peaks[space].bytes)
        put_count(live, space_names[space], live_bytes[space]);
    stream_element(stream, json_pack("{so ss so so}", "mark", json_count(snapshot->mark), "label",
                                     snapshot->label, "time_ns", json_count(snapshot->time_ns),
                                     "live_bytes", live));
  }
  stream_end_array(stream);
}

static void write_ranges(struct json_stream *stream, const struct profile *profile) {
  stream_begin_array(stream, "ranges");
  EACH (struct named_range, range, profile->ranges)
    stream_element(stream, json_pack("{ss ss so so}", "label", range->name, "range", range->path,
                                     "count", json_count(range->count), "duration_ns",
                                     json_count(range->duration_ns)));
  stream_end_array(stream);
}

static void write_overview(struct json_stream *stream, const struct profile *profile) {
  stream_member(stream, "version", json_integer(JSON_VERSION));
  stream_member(stream, "complete", json_boolean(profile_is_complete(profile)));
  write_processes_and_notes(stream, profile);
  stream_member(stream, "peaks", json_of_peaks(profile));
  struct leak_totals leaks = leak_totals(profile);
  if (has_leak_scan(profile) && profile_sees_host_heap(profile))
    stream_member(stream, "leaks", json_of_leaks(&leaks));
}

// Frames are most of the output, and the same few recur, so each is encoded once.
static void write_contexts(struct json_stream *stream, const struct profile *profile) {
  g_autoptr(GHashTable) encoded_frames = g_hash_table_new_full(NULL, NULL, NULL, free);
  g_autoptr(GString) stack = g_string_new(NULL);
  stream_begin_array(stream, "contexts");
  EACH_POINTER (struct context, context, profile->contexts) {
    g_string_assign(stack, "\"stack\": [");
    for (size_t i = 0; i < context->stack.depth; i++) {
      const struct frame *frame = context->stack.frames[i];
      char *encoded = g_hash_table_lookup(encoded_frames, frame);
      if (!encoded) {
        json_auto_t *object = json_of_frame(frame);
        encoded = json_dumps(object, 0);
        g_hash_table_insert(encoded_frames, (void *)frame, encoded);
      }
      g_string_append(g_string_append(stack, i ? ", " : ""), encoded);
    }
    g_string_append_c(stack, ']');
    stream_spliced_element(stream, json_of_context_names(context), stack->str,
                           json_of_context_figures(profile, context));
  }
  stream_end_array(stream);
}

static void write_json(const struct profile *profile, FILE *out) {
  struct json_stream *stream = &(struct json_stream){.out = out};
  find_types(profile);
  write_overview(stream, profile);
  write_contexts(stream, profile);
  stream_begin_array(stream, "dispatches");
  EACH (struct dispatch, dispatch, profile->dispatches)
    stream_element(stream, json_of_dispatch(profile, dispatch));
  stream_end_array(stream);
  write_growth(stream, profile);

  g_autoptr(GArray) findings = find_findings(profile);
  stream_begin_array(stream, "findings");
  EACH (struct finding, finding, findings)
    stream_element(stream, json_of_finding(finding));
  stream_end_array(stream);
  write_marks(stream, profile);
  write_ranges(stream, profile);
  stream_begin_array(stream, "timeline");
  EACH (struct prof_sample, sample, profile->timeline)
    stream_element(stream, json_of_sample(profile, sample));
  stream_end_array(stream);
  stream_end(stream);
}

const struct exporter json_exporter = {
    .name = "json", .description = "every figure, for scripts", .write = write_json};
