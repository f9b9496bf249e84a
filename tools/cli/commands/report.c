// `gpu-memprof report`: where memory went, and which of it was used.
#include "analysis/sites.h"
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "view/overview.h"
#include "view/parts.h"
#include "view/selection.h"

enum { DEFAULT_SITES = 20, DEFAULT_STACKS = 10, INDENT = 5 };

static char *sort;
static gboolean stacks, tree;

static const GOptionEntry options[] = {
    {"sort", 0, 0, G_OPTION_ARG_FILENAME, &sort, "List call sites by one of the keys above.",
     "KEY"},
    {"stacks", 0, 0, G_OPTION_ARG_NONE, &stacks,
     "List each call stack apart, with its reads, writes, copies and heat map.", NULL},
    {"tree", 0, 0, G_OPTION_ARG_NONE, &tree, "Show each site with the tree of its callers.", NULL},
    {0},
};

// The figure that the list is sorted by comes first. A site has no peak of its own, since its
// stacks need not peak together.
static GPtrArray *columns_for(const struct measure *first) {
  static const enum measure_id default_columns[] = {MEASURE_PEAK, MEASURE_ALLOCS, MEASURE_BYTES,
                                                    MEASURE_ACCESSES, MEASURE_LOST};
  GPtrArray *columns = g_ptr_array_new();
  g_ptr_array_add(columns, (void *)first);
  for (size_t i = 0; i < G_N_ELEMENTS(default_columns); i++)
    if (&measures[default_columns[i]] != first)
      g_ptr_array_add(columns, (void *)&measures[default_columns[i]]);
  return columns;
}

static void list_sites(const GPtrArray *contexts, const struct measure *measure) {
  g_autoptr(GPtrArray) sites = group_by_site(contexts, measure);
  g_autoptr(GPtrArray) columns = columns_for(measure);
  g_autoptr(GString) header = g_string_new(NULL);
  EACH_POINTER (const struct measure, column, columns)
    g_string_append_printf(header, ">%s|", column->heading);
  struct table *table = table_new(g_string_append(header, ">stacks|space|@site")->str);
  size_t limit = row_limit(DEFAULT_SITES);
  for (size_t i = 0; i < MIN(sites->len, limit); i++) {
    const struct site *site = sites->pdata[i];
    EACH_POINTER (const struct measure, column, columns)
      table_text(table, measure_text(column, &site->sum));
    table_text(table, grouped(site->members->len));
    table_text(table, space_text(&site->sum));
    table_site(table, &site->sum, site->has_many_calls ? 0 : 1);
  }
  print(BOLD, "\nCall sites by %s\n", measure->meaning);
  table_print(table);
  print_omitted(sites->len, limit, "site");
}

static void print_context(const struct profile *profile, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  const struct prof_range *size = &totals->mib.size;
  print(PLAIN, "%*s%s of %s", INDENT, "", counted(totals->allocs, "allocation").text,
        human_bytes(size->min).text);
  if (size->max != size->min)
    print(PLAIN, " to %s", human_bytes(size->max).text);
  print(PLAIN, ", %s freed; own peak %s; mean lifetime %s\n", grouped(totals->frees).text,
        human_bytes(totals->peak_bytes).text,
        measure_text(&measures[MEASURE_LIFETIME], context).text);
  print_traffic(context, INDENT);
  print_spread(profile, context, PROF_SPREAD_PEAK_BYTES, INDENT);
  print_context_stack(context, INDENT + 2);
}

static void list_stacks(const struct profile *profile, GPtrArray *contexts,
                        const struct measure *measure) {
  sort_contexts(contexts, measure);
  size_t limit = row_limit(DEFAULT_STACKS);
  for (size_t i = 0; i < MIN(contexts->len, limit); i++) {
    const struct context *context = contexts->pdata[i];
    struct short_text value = measure_text(measure, context);
    print(BOLD, "\n%3zu. %s: %s, %s%s\n", i + 1, measure->heading, *value.text ? value.text : "-",
          space_text(context).text, context->in_driver ? ", inside the driver" : "");
    print_context(profile, context);
  }
  print_omitted(contexts->len, limit, "stack");
}

static int run_report(char **paths) {
  const struct measure *measure = sort ? choose_measure(sort) : &measures[MEASURE_PEAK];
  if (tree && (measure == &measures[MEASURE_MAX] || measure == &measures[MEASURE_LIFETIME]))
    fail("--tree adds stacks up, and '%s' has no sum; choose another --sort", measure->name);
  struct profile *profile = load_profiles(paths);
  name_variables(profile);
  g_autoptr(GPtrArray) contexts = selected_contexts(profile);
  bool by_stack = stacks || wants_full_stacks() || measure == &measures[MEASURE_MAX];
  print_heading(profile);
  if (!sort && !by_stack && !tree && !has_filter())
    print_overview(profile);
  else if (!contexts->len)
    print(PLAIN, "\nNo allocation matches.\n");
  else if (tree)
    print_tree(contexts, measure);
  else if (by_stack)
    list_stacks(profile, contexts, measure);
  else
    list_sites(contexts, measure);
  profile_free(profile);
  return 0;
}

const struct command report_command = {
    .name = "report",
    .operands = "PROFILE...",
    .summary = "Where did memory go, and which of it was used?",
    .details = "Shows the peak of each space and who held it, what was hot, cold or leaked, and "
               "what to do next. With a filter or --sort it lists call sites instead, by one of "
               "these keys:",
    .options = options,
    .more_details = list_measures,
    .examples = {{"app.prof", "The first screen"},
                 {"--sort allocs app.prof", "Which lines allocate most often"},
                 {"--tree app.prof", "Through which callers the peak came"},
                 {"--stacks --space device --match solver.hip app.prof",
                  "One file's device buffers, stack by stack"}},
    .run = run_report,
};
