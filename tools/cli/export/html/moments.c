// Writes what was live at the marks and at the peaks, as `live` says it.
#include "analysis/live.h"
#include "export/html/page.h"

enum { MAX_STACKS = 20 };

static json_t *json_of_amount(struct amount amount) {
  return json_counts((uint64_t[]){amount.bytes, amount.blocks}, 2);
}

// Keeps the largest so far in order. `ids` has room for one more than MAX_STACKS.
static void rank(uint64_t *ids, size_t count, uint64_t id, const struct amount *live) {
  size_t at = MIN(count, MAX_STACKS);
  for (; at > 0 && live[ids[at - 1]].bytes < live[id].bytes; at--)
    ids[at] = ids[at - 1];
  ids[at] = id;
}

static json_t *pools_of(const struct profile *profile, const struct live_memory *memory) {
  g_autoptr(GArray) pools = pools_at(profile, memory);
  json_t *rows = json_array();
  EACH (struct pool_use, pool, pools)
    json_array_append_new(rows, json_pack("[s o o]", pool->name, json_of_amount(pool->reserved),
                                          json_of_amount(pool->in_use)));
  return rows;
}

static json_t *moment_of(const struct profile *profile, const struct live_memory *memory,
                         uint64_t time_ns) {
  struct amount totals[PROF_SPACES] = {0};
  uint64_t largest[MAX_STACKS + 1];
  size_t count = 0;
  for (uint64_t id = 1; id <= profile->contexts->len; id++) {
    if (!memory->live[id].blocks)
      continue;
    amount_add(&totals[profile_context(profile, id)->space], memory->live[id]);
    rank(largest, count, id, memory->live);
    count++;
  }
  json_t *spaces = json_object(), *stacks = json_array();
  for (int space = 0; space < PROF_SPACES; space++)
    if (totals[space].blocks)
      json_object_set_new(spaces, space_names[space], json_of_amount(totals[space]));
  for (size_t i = 0; i < MIN(count, MAX_STACKS); i++)
    json_array_append_new(stacks, json_pack("[o o]", json_count(largest[i]),
                                            json_of_amount(memory->live[largest[i]])));
  return json_pack("{so so so so so}", "ns", json_count(time_ns), "spaces", spaces, "pools",
                   pools_of(profile, memory), "stacks", stacks, "stackCount", json_count(count));
}

static void write_marks(struct json_stream *stream, const struct profile *profile) {
  size_t count = 0;
  EACH (struct snapshot, snapshot, profile->snapshots)
    count += snapshot->mark != 0;
  stream_member(stream, "markCount", json_count(count));
  g_autofree struct amount *live = g_new0(struct amount, profile->contexts->len + 1);
  size_t left = count;
  stream_begin_array(stream, "marks");
  EACH (struct snapshot, snapshot, profile->snapshots) {
    apply_snapshot(live, snapshot);
    left -= snapshot->mark != 0;
    if (!snapshot->mark || left % stride_for(count))
      continue;
    json_t *mark = moment_of(profile, &(struct live_memory){.live = live}, snapshot->time_ns);
    put_count(mark, "number", snapshot->mark);
    put_text(mark, "label", snapshot->label);
    stream_element(stream, mark);
  }
  stream_end_array(stream);
}

void write_page_moments(struct page *page, const struct profile *profile) {
  write_marks(&page->stream, profile);
  json_t *peaks = json_object();
  for (int space = 0; space < PROF_SPACES; space++) {
    if (!profile_uses_space(profile, space))
      continue;
    struct live_memory memory = live_memory_at_peak(profile, space);
    json_object_set_new(peaks, space_names[space],
                        moment_of(profile, &memory, profile->peaks[space].time_ns));
    live_memory_clear(&memory);
  }
  stream_member(&page->stream, "atPeaks", peaks);
}
