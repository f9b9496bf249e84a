// Finds the contexts whose live memory grows steadily. Warm-up is not growth.
//
// A context grows if, in the second half of the run, it keeps reaching new highs up to the end and
// does not fall back. One that grows in rare steps, like a vector that doubles, has too few highs
// there; it counts if the steps came regularly all through the run.
#include "analysis/growth.h"

#include <stdlib.h>

enum axis { BYTES, BLOCKS };

// A context's live memory from this step until its next point. A step is a mark or a tick.
struct point {
  size_t step;
  uint64_t value[2];
};

struct trend {
  const struct point *first_high, *last_high;
  size_t highs;
  size_t longest_gap, second_gap; // The two longest gaps between highs, in steps.
  bool fell;
  uint64_t early_max, late_min; // Over the first and the last third.
};

static void add_high(struct trend *trend, const struct point *point) {
  if (trend->highs) {
    size_t gap = point->step - trend->last_high->step;
    trend->second_gap = MAX(trend->second_gap, MIN(gap, trend->longest_gap));
    trend->longest_gap = MAX(trend->longest_gap, gap);
  } else {
    trend->first_high = point;
  }
  trend->last_high = point;
  trend->highs++;
}

// The trend over the steps after `from`, up to `last`.
static struct trend trend_of(const GArray *points, enum axis axis, size_t from, size_t last) {
  struct trend trend = {.late_min = UINT64_MAX};
  size_t third = (last - from) / 3;
  uint64_t value = 0, high = 0;
  EACH (const struct point, point, points) {
    uint64_t before = value;
    value = point->value[axis];
    if (point->step <= from) {
      trend.early_max = value;
      high = value;
      continue;
    }
    if (point->step <= from + third)
      trend.early_max = MAX(trend.early_max, value);
    if (point->step > last - third)
      trend.late_min = MIN(trend.late_min, before);
    trend.fell |= value < before;
    if (value > high)
      add_high(&trend, point);
    high = MAX(high, value);
  }
  trend.late_min = MIN(trend.late_min, value);
  return trend;
}

static bool is_still_rising(const struct trend *trend, size_t last) {
  return trend->highs >= 2 && last - trend->last_high->step < 2 * trend->longest_gap;
}

static bool grows(const GArray *points, enum axis axis, size_t last, struct trend *trend) {
  *trend = trend_of(points, axis, MIN(last / 2, last - 2), last);
  if (is_still_rising(trend, last) && (!trend->fell || trend->late_min > trend->early_max))
    return true;
  *trend = trend_of(points, axis, 0, last);
  return trend->highs >= 3 && !trend->fell && is_still_rising(trend, last) &&
         trend->second_gap >= 2 && trend->longest_gap <= 3 * trend->second_gap;
}

// Measures from the first high to the last, which is exact even if growth comes only every few
// steps.
static struct prof_growth rate_of(const GArray *points, const GArray *positions) {
  struct trend trend;
  size_t last = positions->len - 1;
  if (!grows(points, BYTES, last, &trend) && !grows(points, BLOCKS, last, &trend))
    return (struct prof_growth){0};
  const struct point *from = trend.first_high, *to = trend.last_high;
  double span =
      g_array_index(positions, double, to->step) - g_array_index(positions, double, from->step);
  if (span <= 0 || to->value[BYTES] < from->value[BYTES])
    return (struct prof_growth){0};
  return (struct prof_growth){(to->value[BYTES] - from->value[BYTES]) / span,
                              (int64_t)(to->value[BLOCKS] - from->value[BLOCKS]) / span};
}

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

static void measure_over(struct profile *profile, enum prof_growth_unit unit, size_t steps) {
  g_autofree GArray **points = g_new0(GArray *, profile->contexts->len + 1);
  g_autoptr(GArray) positions = NEW_ARRAY(double); // Of each step, in marks or seconds.
  EACH (struct snapshot, snapshot, profile->snapshots) {
    if (positions->len == steps)
      break;
    EACH (struct prof_live, change, snapshot->changes)
      add_change(&points[change->context], positions->len, change);
    double position = unit == PROF_PER_MARK ? snapshot->mark : snapshot->time_ns / 1e9;
    if ((snapshot->mark != 0) == (unit == PROF_PER_MARK))
      g_array_append_val(positions, position);
  }
  EACH_POINTER (struct context, context, profile->contexts) {
    g_autoptr(GArray) own = points[context->id];
    if (own)
      context->summary.growth[unit] = rate_of(own, positions);
  }
}

uint64_t measure_growth(struct profile *profile) {
  // Leave out the last tenth of a finished run, in which a program that grew may free everything.
  uint64_t duration_ns = profile_duration_ns(profile);
  uint64_t cleanup_ns = profile_is_complete(profile) ? duration_ns - duration_ns / 10 : UINT64_MAX;
  size_t marks = 0, ticks = 0;
  EACH (struct snapshot, snapshot, profile->snapshots) {
    marks += snapshot->mark != 0;
    ticks += !snapshot->mark && snapshot->time_ns < cleanup_ns;
  }
  if (marks < MIN_GROWTH_MARKS && ticks < MIN_GROWTH_TICKS)
    return 0;
  enum prof_growth_unit unit = marks >= MIN_GROWTH_MARKS ? PROF_PER_MARK : PROF_PER_SECOND;
  measure_over(profile, unit, unit == PROF_PER_MARK ? marks : ticks);
  return 1 << unit;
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

struct short_text growth_text(const struct prof_growth *rate, struct short_text bytes,
                              const char *noun, enum prof_growth_unit unit) {
  return short_text(
      "%s%s%s per %s", rate->bytes ? bytes.text : "", rate->bytes && rate->blocks ? " in " : "",
      rate->blocks ? counted_real(rate->blocks, noun).text : "", growth_unit_text(unit));
}
