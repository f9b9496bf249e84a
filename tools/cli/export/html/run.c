// Describes a run for a page: its processes, its peaks, and its timeline thinned to fit a chart.
#include "export/html/page.h"
#include "export/json_parts.h"

// A row is the time, RSS, the live bytes of each space, and the highest since the previous row.
static json_t *samples_of(const GArray *timeline) {
  json_t *rows = json_array();
  struct prof_sample row = {0};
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
    json_array_append_new(rows, json_counts((uint64_t *)&row, sizeof row / sizeof(uint64_t)));
    row = (struct prof_sample){0};
  }
  return rows;
}

json_t *json_of_run(const struct profile *profile) {
  json_t *processes = json_array(), *notes = json_array();
  EACH (struct process, process, profile->processes)
    json_array_append_new(processes, json_of_process(process));
  EACH_POINTER (const char, note, profile->notes)
    json_array_append_new(notes, json_string(note));
  return json_pack("{so so sb sb so ss so}", "processes", processes, "notes", notes, "hasEnded",
                   profile_has_ended(profile), "lostRecords",
                   profile_count_measured(profile, PROF_LOST_RECORDS) > 0, "peaks",
                   json_of_peaks(profile), "largestSpace",
                   space_names[profile_largest_space(profile)], "samples",
                   samples_of(profile->timeline));
}
