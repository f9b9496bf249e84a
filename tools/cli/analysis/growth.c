// Finds the contexts whose live memory grows steadily, and how fast.
#include "analysis/growth.h"

#include "analysis/trend.h"

#include <stdlib.h>

// A clock gives a snapshot's position, or returns false if it is none of its steps.
typedef bool clock_reader(const struct profile *, const struct snapshot *, double *position);

static bool read_marks(const struct profile *profile, const struct snapshot *snapshot,
                       double *position) {
  (void)profile;
  *position = snapshot->mark;
  return snapshot->mark;
}

static bool read_events(const struct profile *profile, const struct snapshot *snapshot,
                        double *position) {
  (void)profile;
  *position = snapshot->events;
  return snapshot->events;
}

// It leaves out the last tenth of a finished run, in which a program that grew may free everything.
static bool read_seconds(const struct profile *profile, const struct snapshot *snapshot,
                         double *position) {
  uint64_t duration_ns = profile_duration_ns(profile);
  *position = snapshot->time_ns / 1e9;
  return !snapshot->mark && !snapshot->events &&
         (!profile_has_ended(profile) || snapshot->time_ns < duration_ns - duration_ns / 10);
}

// The contexts' live memory at each step of one clock.
struct series {
  GPtrArray *points;    // By context id: an array of struct point, or NULL.
  GArray *positions;    // double, by step.
  GPtrArray *snapshots; // By step.
};

static void add_change(GArray **points, size_t step, const struct prof_live *change) {
  if (!*points)
    *points = NEW_ARRAY(struct point);
  struct point point = (*points)->len ? *LAST(struct point, *points) : (struct point){0};
  if ((*points)->len && point.step == step)
    g_array_set_size(*points, (*points)->len - 1);
  point.step = step;
  point.value[BYTES] += change->bytes;
  point.value[BLOCKS] += change->blocks;
  g_array_append_val(*points, point);
}

static struct series series_of(const struct profile *profile, clock_reader *read_clock) {
  struct series series = {g_ptr_array_new(), NEW_ARRAY(double), g_ptr_array_new()};
  g_ptr_array_set_size(series.points, profile->contexts->len + 1);
  const struct snapshot *unread = (const void *)profile->snapshots->data;
  EACH (struct snapshot, snapshot, profile->snapshots) {
    double position;
    if (!read_clock(profile, snapshot, &position))
      continue;
    for (; unread <= snapshot; unread++)
      EACH (struct prof_live, change, unread->changes)
        add_change((GArray **)&series.points->pdata[change->context], series.positions->len,
                   change);
    g_array_append_val(series.positions, position);
    g_ptr_array_add(series.snapshots, snapshot);
  }
  return series;
}

static void series_clear(struct series *series) {
  for (size_t id = 0; id < series->points->len; id++)
    if (series->points->pdata[id])
      g_array_unref(series->points->pdata[id]);
  g_ptr_array_unref(series->points);
  g_array_unref(series->positions);
  g_ptr_array_unref(series->snapshots);
}

static bool rise_of(const struct series *series, const struct context *context, struct rise *rise) {
  const GArray *points = series->points->pdata[context->id];
  return points && series->positions->len >= MIN_GROWTH_MARKS &&
         find_rise(points, series->positions->len - 1, rise);
}

static struct prof_growth rate_over(struct rise rise, double span) {
  if (span <= 0)
    return (struct prof_growth){0};
  return (struct prof_growth){(rise.to->value[BYTES] - rise.from->value[BYTES]) / span,
                              (int64_t)(rise.to->value[BLOCKS] - rise.from->value[BLOCKS]) / span};
}

static struct prof_growth rate_of(const struct series *series, const struct context *context) {
  struct rise rise;
  if (!rise_of(series, context, &rise))
    return (struct prof_growth){0};
  return rate_over(rise, g_array_index(series->positions, double, rise.to->step) -
                             g_array_index(series->positions, double, rise.from->step));
}

// Returns false, and sets nothing, if the clock has fewer steps than `least`.
static bool measure_by(struct profile *profile, clock_reader *read_clock, size_t least,
                       enum prof_growth_unit unit) {
  struct series series = series_of(profile, read_clock);
  bool has_enough = series.positions->len >= least;
  EACH_POINTER (struct context, context, profile->contexts)
    if (has_enough)
      context->summary.growth[unit] = rate_of(&series, context);
  series_clear(&series);
  return has_enough;
}

// Memory that the program frees in the end may be a table that it loaded. It is growth only if the
// program meanwhile launched kernels, or did much other work that left nothing behind.
static bool works_meanwhile(const struct profile *profile, const struct snapshot *last) {
  enum { LONG_RUN_EVENTS = 10000, SEVERAL_LAUNCHES = 8 };
  uint64_t live_blocks = 0;
  for (const struct snapshot *snapshot = (const void *)profile->snapshots->data; snapshot <= last;
       snapshot++)
    EACH (struct prof_live, change, snapshot->changes)
      live_blocks += change->blocks;
  return last->launches >= SEVERAL_LAUNCHES ||
         (last->events >= LONG_RUN_EVENTS && live_blocks < last->events - last->events / 3);
}

// Sets the rates of a context that grows. One per second that the ticks of time gave is kept.
static void set_rates(struct prof_summary *summary, const struct series *series, struct rise rise) {
  const struct snapshot *from = series->snapshots->pdata[rise.from->step];
  const struct snapshot *to = series->snapshots->pdata[rise.to->step];
  if (to->launches > from->launches)
    summary->per_launch = rate_over(rise, to->launches - from->launches);
  else
    summary->per_allocation = rate_over(rise, (double)to->events - (double)from->events);
  struct prof_growth *per_second = &summary->growth[PROF_PER_SECOND];
  if (!per_second->bytes && !per_second->blocks)
    *per_second = rate_over(rise, MAX((double)to->time_ns - (double)from->time_ns, 1) / 1e9);
}

// Only the program's own clock decides what grows, so the machine's speed does not.
static void measure_by_events(struct profile *profile) {
  struct series series = series_of(profile, read_events);
  size_t steps = series.snapshots->len;
  bool is_working = steps && works_meanwhile(profile, series.snapshots->pdata[steps - 1]);
  EACH_POINTER (struct context, context, profile->contexts) {
    struct rise rise;
    bool is_kept = context->totals.live_blocks > context->totals.frees ||
                   context->totals.live_bytes > context->totals.peak_bytes / 2;
    if (steps >= MIN_GROWTH_EVENTS && (is_kept || is_working) && rise_of(&series, context, &rise) &&
        rises_throughout(series.points->pdata[context->id], series.positions))
      set_rates(&context->summary, &series, rise);
    else
      context->summary.growth[PROF_PER_SECOND] = (struct prof_growth){0};
  }
  series_clear(&series);
}

static uint64_t count_events(const struct profile *profile) {
  uint64_t events = 0;
  EACH (struct snapshot, snapshot, profile->snapshots)
    events = MAX(events, snapshot->events);
  return events;
}

uint64_t measure_growth(struct profile *profile) {
  if (measure_by(profile, read_marks, MIN_GROWTH_MARKS, PROF_PER_MARK))
    return 1 << PROF_PER_MARK;
  bool has_ticks = measure_by(profile, read_seconds, MIN_GROWTH_TICKS, PROF_PER_SECOND);
  if (!profile_count_measured(profile, PROF_HAS_PROGRAM_CLOCK))
    return has_ticks ? 1 << PROF_PER_SECOND : 0;
  measure_by_events(profile);
  return count_events(profile) >= MIN_GROWTH_EVENTS ? 1 << PROF_PER_SECOND : 0;
}

static int compare_rates(const struct prof_growth *a, const struct prof_growth *b) {
  return a->bytes != b->bytes ? COMPARE(b->bytes, a->bytes) : COMPARE(b->blocks, a->blocks);
}

static int compare_contexts(const void *a, const void *b, void *unit_pointer) {
  enum prof_growth_unit unit = *(enum prof_growth_unit *)unit_pointer;
  return compare_rates(&(*(struct context *const *)a)->summary.growth[unit],
                       &(*(struct context *const *)b)->summary.growth[unit]);
}

static int compare_spaces(const void *a, const void *b, void *totals) {
  const struct prof_growth *rates = totals;
  return compare_rates(&rates[*(const enum prof_space *)a], &rates[*(const enum prof_space *)b]);
}

struct growth find_growth(const struct profile *profile) {
  uint64_t units = 0;
  EACH (struct process, process, profile->processes)
    units |= process->figures.growth_units;
  struct growth growth = {.measured = units != 0,
                          .unit = units & 1 << PROF_PER_MARK ? PROF_PER_MARK : PROF_PER_SECOND,
                          .contexts = g_ptr_array_new()};
  g_autoptr(GPtrArray) growing = g_ptr_array_new();
  g_autoptr(GHashTable) growing_pools = g_hash_table_new(NULL, NULL);
  EACH_POINTER (struct context, context, profile->contexts) {
    const struct prof_growth *rate = &context->summary.growth[growth.unit];
    if (rate->bytes <= 0 && rate->blocks <= 0)
      continue;
    g_ptr_array_add(growing, context);
    if (context->space == PROF_POOL)
      g_hash_table_add(growing_pools, (char *)context->pool);
  }
  g_ptr_array_sort_with_data(growing, compare_contexts, &growth.unit);

  GPtrArray *pool_backing = g_ptr_array_new();
  EACH_POINTER (struct context, context, growing) {
    if (g_hash_table_contains(growing_pools, context->backs_pool)) {
      g_ptr_array_add(pool_backing, context);
      continue;
    }
    g_ptr_array_add(growth.contexts, context);
    growth.totals[context->space].bytes += context->summary.growth[growth.unit].bytes;
    growth.totals[context->space].blocks += context->summary.growth[growth.unit].blocks;
  }
  growth.leading = growth.contexts->len;
  g_ptr_array_extend_and_steal(growth.contexts, pool_backing);
  for (int space = 0; space < PROF_SPACES; space++)
    growth.spaces[space] = space;
  qsort_r(growth.spaces, PROF_SPACES, sizeof *growth.spaces, compare_spaces, growth.totals);
  return growth;
}

GPtrArray *growing_calls(const struct growth *growth) {
  g_autoptr(GPtrArray) leading = g_ptr_array_copy(growth->contexts, NULL, NULL);
  g_ptr_array_set_size(leading, growth->leading);
  GPtrArray *calls = group_by_call(leading, &measures[MEASURE_MAX]);
  g_ptr_array_sort_with_data(calls, compare_contexts, (void *)&growth->unit);
  return calls;
}

void growth_clear(struct growth *growth) {
  g_ptr_array_unref(growth->contexts);
}

const char *growth_unit_text(enum prof_growth_unit unit) {
  return unit == PROF_PER_MARK ? "iteration" : "second";
}

const struct prof_growth *shown_rate(const struct context *context, enum prof_growth_unit unit,
                                     const char **per) {
  const struct prof_summary *summary = &context->summary;
  bool by_launch = summary->per_launch.bytes || summary->per_launch.blocks;
  bool by_allocation = summary->per_allocation.bytes || summary->per_allocation.blocks;
  if (unit == PROF_PER_MARK || !(by_launch || by_allocation)) {
    *per = growth_unit_text(unit);
    return &summary->growth[unit];
  }
  *per = by_launch ? "launch" : "allocation of the program";
  return by_launch ? &summary->per_launch : &summary->per_allocation;
}

struct short_text growth_text(const struct prof_growth *rate, struct short_text bytes,
                              const char *noun, const char *per) {
  return short_text("%s%s%s per %s", rate->bytes ? bytes.text : "",
                    rate->bytes && rate->blocks ? " in " : "",
                    rate->blocks ? counted_real(rate->blocks, noun).text : "", per);
}
