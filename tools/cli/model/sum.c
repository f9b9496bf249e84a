// Adds one profile to another. The sum takes about as much memory as the largest of its parts.
#include "model/profile.h"

#include <string.h>

enum { SUMMED_SAMPLES = 1024 };

static void add_contexts(struct profile *sum, const struct profile *more, uint64_t *new_ids) {
  EACH_POINTER (struct context, context, more->contexts) {
    struct context *same = profile_intern_context(sum, context);
    context_add(same, context, sum->processes->len);
    new_ids[context->id] = same->id;
  }
}

// Adds a timeline to samples that are `step_ns` apart. A process that has ended holds nothing.
static void add_timeline(GArray *sum, const GArray *timeline, uint64_t step_ns) {
  const struct prof_sample *samples = (const void *)timeline->data;
  struct prof_sample now = {0};
  size_t next = 0;
  for (size_t step = 0; step < sum->len && next < timeline->len; step++) {
    if (samples[next].time_ns / step_ns > step)
      memcpy(now.highest_bytes, now.live_bytes, sizeof now.live_bytes);
    else
      memset(now.highest_bytes, 0, sizeof now.highest_bytes);
    for (; next < timeline->len && samples[next].time_ns / step_ns <= step; next++) {
      if (samples[next].rss_bytes)
        now.rss_bytes = samples[next].rss_bytes;
      for (int space = 0; space < PROF_SPACES; space++) {
        now.live_bytes[space] = samples[next].live_bytes[space];
        now.highest_bytes[space] =
            MAX(now.highest_bytes[space], samples[next].highest_bytes[space]);
      }
    }
    struct prof_sample *sample = &g_array_index(sum, struct prof_sample, step);
    sample->time_ns = step * step_ns + (step_ns - 1);
    sample->rss_bytes += now.rss_bytes;
    for (int space = 0; space < PROF_SPACES; space++) {
      sample->live_bytes[space] += now.live_bytes[space];
      sample->highest_bytes[space] += now.highest_bytes[space];
    }
  }
}

static uint64_t timeline_end_ns(const GArray *timeline) {
  return timeline->len ? LAST(struct prof_sample, timeline)->time_ns : 0;
}

// The step is a power of two, so that the samples of a sum fall on those of any later sum.
static void add_timelines(struct profile *sum, const struct profile *more) {
  if (!more->timeline->len)
    return;
  uint64_t end_ns = MAX(timeline_end_ns(sum->timeline), timeline_end_ns(more->timeline));
  uint64_t step_ns = 1;
  while (end_ns / step_ns >= SUMMED_SAMPLES)
    step_ns *= 2;
  GArray *timeline = g_array_set_size(NEW_ARRAY(struct prof_sample), end_ns / step_ns + 1);
  add_timeline(timeline, sum->timeline, step_ns);
  add_timeline(timeline, more->timeline, step_ns);
  g_array_unref(sum->timeline);
  sum->timeline = timeline;
}

static bool is_mark(const struct snapshot *snapshot) {
  return snapshot->mark;
}

static void keep_only_marks(GArray *snapshots) {
  keep_snapshots(snapshots, is_mark);
  EACH (struct snapshot, snapshot, snapshots)
    g_array_set_size(snapshot->buffers, 0);
}

static void add_marks(struct profile *sum, struct profile *more, const uint64_t *new_ids) {
  keep_only_marks(sum->snapshots);
  keep_only_marks(more->snapshots);
  for (size_t i = 0; i < more->snapshots->len; i++) {
    struct snapshot *mark = &g_array_index(more->snapshots, struct snapshot, i);
    EACH (struct prof_live, change, mark->changes)
      change->context = new_ids[change->context];
    if (i == sum->snapshots->len) {
      struct snapshot empty = {0, mark->mark, mark->label, NEW_ARRAY(struct prof_live),
                               .buffers = NEW_ARRAY(struct prof_buffer)};
      g_array_append_val(sum->snapshots, empty);
    }
    struct snapshot *same = &g_array_index(sum->snapshots, struct snapshot, i);
    same->time_ns = MAX(same->time_ns, mark->time_ns);
    compact_changes(g_array_append_vals(same->changes, mark->changes->data, mark->changes->len));
  }
}

void dispatch_add(struct dispatch *sum, const struct dispatch *more) {
  sum->launch.time_ns = MIN(sum->launch.time_ns, more->launch.time_ns);
  sum->is_timed &= more->is_timed;
  sum->start_ns = MIN(sum->start_ns, more->start_ns);
  sum->duration_ns = MAX(sum->duration_ns, more->duration_ns);
  if (!sum->stack || !more->stack || !stack_equal(sum->stack, more->stack))
    sum->stack = NULL;
  sum->buffers =
      g_renew(struct prof_dispatch_buffer, sum->buffers, sum->buffer_count + more->buffer_count);
  for (size_t i = 0; i < more->buffer_count; i++)
    sum->buffers[sum->buffer_count++] = more->buffers[i];
  compact_buffers(sum);
}

static void add_dispatches(struct profile *sum, struct profile *more, const uint64_t *new_ids) {
  size_t known = sum->dispatches->len, at = 0;
  EACH (struct dispatch, dispatch, more->dispatches) {
    for (size_t i = 0; i < dispatch->buffer_count; i++)
      dispatch->buffers[i].context = new_ids[dispatch->buffers[i].context];
    struct dispatch *all = (struct dispatch *)sum->dispatches->data;
    while (at < known && compare_dispatches(&all[at], dispatch) < 0)
      at++;
    if (at < known && compare_dispatches(&all[at], dispatch) == 0) {
      dispatch_add(&all[at], dispatch);
    } else {
      compact_buffers(dispatch);
      g_array_append_val(sum->dispatches, *dispatch);
      dispatch->buffers = NULL;
    }
  }
  if (sum->dispatches->len > known)
    g_array_sort(sum->dispatches, compare_dispatches);
}

static void add_peaks(struct profile *sum, const struct profile *more) {
  for (int space = 0; space < PROF_SPACES; space++) {
    struct peak *peak = &sum->peaks[space];
    peak->bytes += more->peaks[space].bytes;
    peak->time_ns = MAX(peak->time_ns, more->peaks[space].time_ns);
    g_array_set_size(peak->buffers, 0);
  }
}

static int compare_links(const void *a, const void *b) {
  return memcmp(a, b, offsetof(struct prof_leak_link, blocks));
}

static void add_leak_links(GArray *sum, const GArray *more, const uint64_t *new_ids) {
  EACH (struct prof_leak_link, link, more) {
    struct prof_leak_link same = {new_ids[link->context], new_ids[link->parent],
                                  new_ids[link->leader], link->blocks, link->bytes};
    g_array_append_val(sum, same);
  }
  g_array_sort(sum, compare_links);
  struct prof_leak_link *kept = (struct prof_leak_link *)sum->data;
  size_t count = 0;
  EACH (struct prof_leak_link, link, sum) {
    if (count && compare_links(&kept[count - 1], link) == 0) {
      kept[count - 1].blocks += link->blocks;
      kept[count - 1].bytes += link->bytes;
    } else {
      kept[count++] = *link;
    }
  }
  g_array_set_size(sum, count);
}

static void add_ranges(struct profile *sum, const struct profile *more) {
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL); // Counted from 1.
  for (size_t i = 0; i < sum->ranges->len; i++)
    g_hash_table_insert(numbers, (char *)g_array_index(sum->ranges, struct named_range, i).path,
                        GSIZE_TO_POINTER(i + 1));
  EACH (struct named_range, range, more->ranges) {
    size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(numbers, range->path));
    if (!number) {
      g_array_append_val(sum->ranges, *range);
      continue;
    }
    struct named_range *same = &g_array_index(sum->ranges, struct named_range, number - 1);
    same->count += range->count;
    same->duration_ns += range->duration_ns;
  }
  g_array_set_size(sum->slices, 0);
}

void profile_add(struct profile *sum, struct profile *more) {
  g_autofree uint64_t *new_ids = g_new0(uint64_t, more->contexts->len + 1);
  add_contexts(sum, more, new_ids);
  add_timelines(sum, more);
  add_marks(sum, more, new_ids);
  add_dispatches(sum, more, new_ids);
  add_peaks(sum, more);
  add_ranges(sum, more);
  add_leak_links(sum->leak_links, more->leak_links, new_ids);
  EACH (struct fault, fault, more->faults) {
    fault->figures.context = new_ids[fault->figures.context];
    profile_add_fault(sum, fault);
  }
  EACH_POINTER (const char, note, more->notes)
    profile_add_note(sum, note);
  g_array_append_vals(sum->processes, more->processes->data, more->processes->len);
  profile_free(more);
}
