// Writes each space's memory over time, split among its largest calls.
#include "analysis/sites.h"
#include "export/html/page.h"

enum { MAX_LAYERS = 7 };

// A row is the time, the live bytes of each of the largest calls, and those of all the others.
struct layers {
  uint8_t *columns; // By context id. Those of other spaces have 0, which the time overwrites.
  size_t width;
  json_t *rows;
};

static void add_row(struct layers *layers, uint64_t *row, uint64_t time_ns) {
  row[0] = time_ns;
  json_array_append_new(layers->rows, json_counts(row, layers->width));
}

static void add_snapshots(struct layers *layers, const GArray *snapshots) {
  uint64_t row[MAX_LAYERS + 2] = {0};
  add_row(layers, row, 0);
  size_t left = snapshots->len;
  EACH (struct snapshot, snapshot, snapshots) {
    EACH (struct prof_live, change, snapshot->changes)
      row[layers->columns[change->context]] += change->bytes;
    left--;
    if (left % stride_for(snapshots->len) == 0)
      add_row(layers, row, snapshot->time_ns);
  }
}

static void add_measure(struct layers *layers, const struct profile *profile, enum measure_id id,
                        uint64_t time_ns) {
  uint64_t row[MAX_LAYERS + 2] = {0};
  EACH_POINTER (struct context, context, profile->contexts)
    row[layers->columns[context->id]] += measures[id].of(context);
  add_row(layers, row, time_ns);
}

// Snapshots miss the peak and the end, but the contexts' totals have both. The page sorts the rows.
static json_t *layers_of(const struct profile *profile, const GPtrArray *calls,
                         enum prof_space space) {
  g_autofree uint8_t *columns = g_new0(uint8_t, profile->contexts->len + 1);
  json_t *ids = json_array();
  size_t count = 0;
  EACH_POINTER (struct site, call, calls) {
    if (call->sum.space != space)
      continue;
    count++;
    if (count <= MAX_LAYERS)
      json_array_append_new(ids, json_count(call->sum.id));
    EACH_POINTER (struct context, member, call->members)
      columns[member->id] = MIN(count, MAX_LAYERS + 1);
  }
  struct layers layers = {columns, MIN(count, MAX_LAYERS + 1) + 1, json_array()};
  add_snapshots(&layers, profile->snapshots);
  add_measure(&layers, profile, MEASURE_PEAK, profile->peaks[space].time_ns);
  add_measure(&layers, profile, MEASURE_LIVE, profile_duration_ns(profile));
  return json_pack("{so so}", "contexts", ids, "rows", layers.rows);
}

// A sum of processes has no layers: its peaks and its marks each stand for many times.
void write_page_layers(struct page *page, const struct profile *profile) {
  json_t *spaces = json_object();
  g_autoptr(GPtrArray) calls = group_by_call(profile->contexts, &measures[MEASURE_MAX]);
  for (int space = 0; space < PROF_SPACES && profile->processes->len == 1; space++)
    if (profile_uses_space(profile, space))
      json_object_set_new(spaces, space_names[space], layers_of(profile, calls, space));
  stream_member(&page->stream, "layers", spaces);
}
