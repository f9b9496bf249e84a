// `gpu-memprof diff`: what changed between two runs or builds.
#include "analysis/diff.h"
#include "analysis/line_diff.h"
#include "commands/command.h"
#include "commands/input.h"
#include "export/html/diff.h"
#include "support/output.h"
#include "view/parts.h"
#include "view/selection.h"

#include <math.h>

enum { DEFAULT_ROWS = 8 };

static char *sort, *format, *output;

static const GOptionEntry options[] = {
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &sort, "Compare call stacks by this key only.", "KEY"},
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "text, or html for one offline page.",
     "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
     "Write the page to FILE, not to standard output.", "FILE"},
    {0},
};

static void add_change(struct table *table, struct short_text (*text)(double), uint64_t before,
                       uint64_t after) {
  double change = after >= before ? (double)(after - before) : -(double)(before - after);
  const char *sign = change > 0 ? "+" : "-";
  table_text(table, text(before));
  table_text(table, text(after));
  table_cell(table, "%s%s", change ? sign : "", change ? text(fabs(change)).text : "same");
  if (before && change)
    table_cell(table, "%s%.1f%%", sign, 100 * fabs(change) / before);
  else
    table_cell(table, "%s", "");
}

static void print_totals(struct profile *const *sides) {
  g_autoptr(GArray) totals = compare_totals(sides);
  struct table *table = table_new("|>A|>B|>change|>");
  EACH (struct total_pair, total, totals) {
    table_text(table, total->name);
    add_change(table, total->measure->text, total->values[0], total->values[1]);
  }
  print(BOLD, "\nTotals\n");
  table_print(table);
}

// How much a figure differs between the two sides; 0 if either was not measured.
static uint64_t distance(const struct pair *pair, const struct measure *measure) {
  if (!pair_is_known(pair, measure))
    return 0;
  uint64_t a = measure->of(&pair->sides[0]), b = measure->of(&pair->sides[1]);
  return MAX(a, b) - MIN(a, b);
}

static int compare_distances(const void *left, const void *right, void *measure) {
  uint64_t a = distance(*(struct pair *const *)left, measure);
  uint64_t b = distance(*(struct pair *const *)right, measure);
  return COMPARE(b, a);
}

static bool list_changes(const GArray *pairs, const struct measure *measure) {
  g_autoptr(GPtrArray) changed = g_ptr_array_new();
  EACH (struct pair, pair, pairs)
    if (distance(pair, measure) && is_selected(shown_side(pair)))
      g_ptr_array_add(changed, pair);
  if (!changed->len)
    return false;
  g_ptr_array_sort_with_data(changed, compare_distances, (void *)measure);
  struct table *table = table_new(">A|>B|>change|>||space|@site");
  size_t limit = row_limit(DEFAULT_ROWS);
  for (size_t i = 0; i < MIN(changed->len, limit); i++) {
    const struct pair *pair = changed->pdata[i];
    const struct context *before = &pair->sides[0], *after = &pair->sides[1];
    add_change(table, measure->text, measure->of(before), measure->of(after));
    table_cell(table, "%s", presence_text(pair));
    table_text(table, space_text(shown_side(pair)));
    table_site(table, shown_side(pair), 1);
  }
  print(BOLD, "\nChanges in %s\n", measure->meaning);
  table_print(table);
  print_omitted(changed->len, limit, "stack");
  return true;
}

static void list_changed_lines(struct profile *const *sides) {
  g_autoptr(GArray) changed = changed_lines(sides[0], sides[1], is_selected);
  if (!changed->len)
    return;
  struct table *table = table_new(">A|>B|>change|>|side|@line");
  size_t limit = row_limit(DEFAULT_ROWS);
  for (size_t i = 0; i < MIN(changed->len, limit); i++) {
    const struct line_pair *pair = &g_array_index(changed, struct line_pair, i);
    g_autofree char *text = line_text(pair->frame);
    add_change(table, human_bytes, pair->bytes[0], pair->bytes[1]);
    table_cell(table, "%s", side_names[pair->side]);
    table_cell(table, "%s", text);
  }
  print(BOLD, "\nChanges in the bytes that a line reads and writes\n");
  table_print(table);
  print_omitted(changed->len, limit, "line");
}

static void print_diff(struct profile *const *sides, const struct measure *chosen) {
  static const enum measure_id default_measures[] = {MEASURE_MAX, MEASURE_ALLOCS, MEASURE_LOST};
  for (int side = 0; side < 2; side++) {
    print(PLAIN, "%c: ", "AB"[side]);
    print_heading(sides[side]);
  }
  print_totals(sides);
  g_autoptr(GArray) pairs = match_contexts(sides[0], sides[1]);
  bool changed = chosen && list_changes(pairs, chosen);
  for (size_t i = 0; !chosen && i < G_N_ELEMENTS(default_measures); i++)
    changed |= both_measured(sides, default_measures[i]) &&
               list_changes(pairs, &measures[default_measures[i]]);
  if (!changed)
    print(GOOD, "\nNo call stack changed in %s.\n",
          chosen ? chosen->meaning : "its peak, allocations or lost bytes");
  if (!chosen || chosen == &measures[MEASURE_ACCESSES])
    list_changed_lines(sides);
}

static int run_diff(char **paths) {
  static const char *const formats[] = {"text", "html"};
  bool wants_page = format && choose("--format", format, formats, G_N_ELEMENTS(formats));
  if (output && !wants_page)
    fail("-o is for a page; add --format html, or redirect the text with >");
  protect_inputs(output, paths);
  if (g_strv_length(paths) != 2)
    fail("diff takes two profiles; for many ranks, `gpu-memprof merge` each side first");
  const struct measure *chosen = sort ? choose_measure(sort) : NULL;
  struct profile *sides[2];
  for (int side = 0; side < 2; side++)
    sides[side] = load_profiles((char *[]){paths[side], NULL});
  if (chosen && !both_measured(sides, chosen - measures))
    fail("not both profiles have figures for '%s'; choose another --sort", chosen->name);
  if (wants_page) {
    FILE *out = output_open(output);
    write_html_diff(sides, chosen ? chosen : &measures[MEASURE_MAX], out);
    output_close(out);
  } else {
    print_diff(sides, chosen);
  }
  profile_free(sides[0]);
  profile_free(sides[1]);
  return 0;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "A B",
    .summary = "What changed between two runs or builds?",
    .details =
        "Compares totals, then call stacks, which are matched by function so that lines that "
        "moved still match. To compare builds, keep the first with `gpu-memprof merge` "
        "before you rebuild. The keys are:",
    .options = options,
    .more_details = list_measures,
    .examples = {{"before.prof after.prof", "Peaks, allocations and leaks"},
                 {"--sort accesses before.prof after.prof", "Whose memory is used more, or less"},
                 {"--format html -o diff.html before.prof after.prof", "The same as a page"}},
    .run = run_diff,
};
