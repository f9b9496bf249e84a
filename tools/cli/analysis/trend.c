// A series rises if, in its second half, it keeps reaching new highs up to the end and does not fall
// back. One that grows in rare steps, like a vector that doubles, has too few highs there; it counts
// if the steps came regularly all through the run.
#include "analysis/trend.h"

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

bool find_rise(const GArray *points, size_t last, struct rise *rise) {
  struct trend trend;
  if (!grows(points, BYTES, last, &trend) && !grows(points, BLOCKS, last, &trend))
    return false;
  *rise = (struct rise){trend.first_high, trend.last_high};
  return rise->to->value[BYTES] >= rise->from->value[BYTES];
}

static uint64_t highest_until(const GArray *points, const GArray *positions, enum axis axis,
                              double share) {
  uint64_t highest = 0;
  EACH (const struct point, point, points)
    if (g_array_index(positions, double, point->step) <= share * *LAST(double, positions))
      highest = MAX(highest, point->value[axis]);
  return highest;
}

static bool keeps_rising(const GArray *points, const GArray *positions, enum axis axis) {
  uint64_t eighth = highest_until(points, positions, axis, 0.125);
  uint64_t quarter = highest_until(points, positions, axis, 0.25);
  uint64_t half = highest_until(points, positions, axis, 0.5);
  uint64_t most = highest_until(points, positions, axis, 0.75);
  uint64_t all = highest_until(points, positions, axis, 1);
  bool is_steady = quarter < half && half < most && most < all;
  bool doubles = eighth && 1.4 * eighth < quarter && 1.4 * quarter < half && 1.4 * half < all;
  return is_steady || doubles;
}

bool rises_throughout(const GArray *points, const GArray *positions) {
  return keeps_rising(points, positions, BYTES) || keeps_rising(points, positions, BLOCKS);
}
