// A covering knapsack with one constraint for each moment at which a device is too full. It is solved
// by branch and bound; the first descent is the greedy choice.
#include "analysis/fit.h"

#include <math.h>

enum { MOST_STEPS = 50 * 1000 * 1000 };

// Makes a byte that is moved cost far less than any traffic.
static const double size_weight = 0x1p-32;

struct moment {
  uint64_t step, device_bit;
  int64_t excess; // Over the limit, with what is chosen so far.
};

struct relief {
  size_t moment;
  int64_t bytes;
};

struct option {
  struct fit_item *item;
  double cost;
  int64_t bytes;   // The most that it frees at any moment.
  GArray *reliefs; // struct relief
  bool is_taken;
};

struct search {
  GArray *moments, *options; // The options are by cost for each byte.
  double best_cost;
  uint64_t steps;
};

struct edge {
  uint64_t step;
  bool is_end;
  int64_t bytes;
};

static int compare_edges(const void *left, const void *right) {
  const struct edge *a = left, *b = right;
  return a->step != b->step ? COMPARE(a->step, b->step) : COMPARE(a->is_end, b->is_end);
}

// Only a moment just before a free can be a peak.
static void add_moments(const GArray *holdings, const struct fit_item *items, uint64_t device_bit,
                        int64_t limit, GArray *moments) {
  g_autoptr(GArray) edges = NEW_ARRAY(struct edge);
  EACH (struct holding, holding, holdings) {
    struct edge pair[] = {{holding->start, false, (int64_t)holding->bytes},
                          {MAX(holding->start, holding->end), true, -(int64_t)holding->bytes}};
    if (holding->devices & device_bit &&
        (holding->item == NO_ITEM || !items[holding->item].is_chosen))
      g_array_append_vals(edges, pair, G_N_ELEMENTS(pair));
  }
  g_array_sort(edges, compare_edges);
  int64_t held = 0;
  EACH (struct edge, edge, edges) {
    held += edge->bytes;
    if (!edge->is_end && edge[1].is_end && held > limit)
      g_array_append_vals(moments, &(struct moment){edge->step, device_bit, held - limit}, 1);
  }
}

static GArray *moments_over(const GArray *holdings, const struct fit_item *items, uint64_t limit) {
  GArray *moments = NEW_ARRAY(struct moment);
  for (uint64_t device_bit = 1; device_bit; device_bit <<= 1)
    add_moments(holdings, items, device_bit, (int64_t)MIN(limit, INT64_MAX), moments);
  return moments;
}

uint64_t fit_peak(const GArray *holdings, const struct fit_item *items) {
  g_autoptr(GArray) moments = moments_over(holdings, items, 0);
  int64_t peak = 0;
  EACH (struct moment, moment, moments)
    peak = MAX(peak, moment->excess);
  return peak;
}

static struct moment *moment_at(const struct search *search, size_t index) {
  return &g_array_index(search->moments, struct moment, index);
}

static struct option *option_at(const struct search *search, size_t index) {
  return &g_array_index(search->options, struct option, index);
}

static void set_taken(struct search *search, struct option *option, bool is_taken) {
  option->is_taken = is_taken;
  EACH (struct relief, relief, option->reliefs)
    moment_at(search, relief->moment)->excess += is_taken ? -relief->bytes : relief->bytes;
  search->steps += option->reliefs->len;
}

static bool helps(const struct search *search, const struct option *option) {
  EACH (struct relief, relief, option->reliefs)
    if (moment_at(search, relief->moment)->excess > 0)
      return true;
  return false;
}

static int64_t worst_excess(struct search *search) {
  int64_t worst = 0;
  EACH (struct moment, moment, search->moments)
    worst = MAX(worst, moment->excess);
  search->steps += search->moments->len;
  return worst;
}

// As if options could be taken in part, and each freed its most at the worst moment.
static double least_cost(struct search *search, size_t first, int64_t excess) {
  double cost = 0;
  for (size_t i = first; i < search->options->len; i++) {
    const struct option *option = option_at(search, i);
    search->steps++;
    if (option->bytes >= excess)
      return cost + option->cost * (double)excess / (double)option->bytes;
    cost += option->cost;
    excess -= option->bytes;
  }
  return INFINITY;
}

static bool is_cut_short(const struct search *search) {
  return search->steps > MOST_STEPS && isfinite(search->best_cost);
}

static void descend(struct search *search, size_t first, double cost) {
  int64_t excess = worst_excess(search);
  if (!excess && cost < search->best_cost) {
    search->best_cost = cost;
    EACH (struct option, option, search->options)
      option->item->is_chosen = option->is_taken;
  }
  for (size_t i = first; excess && i < search->options->len && !is_cut_short(search); i++) {
    struct option *option = option_at(search, i);
    if (cost + least_cost(search, i, excess) >= search->best_cost)
      return;
    if (!helps(search, option))
      continue;
    set_taken(search, option, true);
    descend(search, i + 1, cost + option->cost);
    set_taken(search, option, false);
  }
}

static void add_holding(struct search *search, const struct holding *holding) {
  struct option *option = option_at(search, holding->item);
  size_t before = option->reliefs->len;
  for (size_t i = 0; i < search->moments->len; i++) {
    const struct moment *moment = moment_at(search, i);
    if (holding->devices & moment->device_bit && holding->start <= moment->step &&
        moment->step <= MAX(holding->start, holding->end))
      g_array_append_vals(option->reliefs, &(struct relief){i, (int64_t)holding->bytes}, 1);
  }
  option->cost += (double)holding->bytes * size_weight;
  if (option->reliefs->len > before)
    option->bytes += (int64_t)holding->bytes;
}

static double cost_of_a_byte(const struct option *option) {
  return option->bytes ? option->cost / (double)option->bytes : INFINITY;
}

static int compare_options(const void *left, const void *right) {
  const struct option *a = left, *b = right;
  int order = COMPARE(cost_of_a_byte(a), cost_of_a_byte(b));
  return order ? order : COMPARE(b->bytes, a->bytes);
}

static void clear_option(void *option) {
  g_array_unref(((struct option *)option)->reliefs);
}

bool fit_choose(const GArray *holdings, struct fit_item *items, size_t count, uint64_t limit) {
  for (size_t i = 0; i < count; i++)
    items[i].is_chosen = false;
  g_autoptr(GArray) moments = moments_over(holdings, items, limit);
  g_autoptr(GArray) options = NEW_ARRAY(struct option);
  g_array_set_clear_func(options, clear_option);
  for (size_t i = 0; i < count; i++) {
    struct option option = {&items[i], (double)items[i].cost, .reliefs = NEW_ARRAY(struct relief)};
    g_array_append_val(options, option);
  }
  struct search search = {moments, options, INFINITY, 0};
  EACH (struct holding, holding, holdings)
    if (holding->item != NO_ITEM)
      add_holding(&search, holding);
  g_array_sort(options, compare_options);
  descend(&search, 0, 0);
  return !is_cut_short(&search);
}
