// `gpu-memprof lines`: which lines access an allocation, and which allocations a line accesses.
#include "analysis/sites.h"
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "view/annotate.h"
#include "view/parts.h"
#include "view/selection.h"

#include <string.h>

enum { DEFAULT_ALLOCATIONS = 10, DEFAULT_LINES = 8 };

static char *file, *function, *kernel;

static const GOptionEntry options[] = {
    {"file", 0, 0, G_OPTION_ARG_FILENAME, &file,
     "Show the source of the files with TEXT in their path.", "TEXT"},
    {"function", 0, 0, G_OPTION_ARG_FILENAME, &function,
     "Show the source of the functions with TEXT in their name, and of what is inlined there.",
     "TEXT"},
    {"kernel", 'k', 0, G_OPTION_ARG_FILENAME, &kernel, "The same, for device code alone.", "TEXT"},
    {0},
};

static bool passes_through(const struct stack *stack, const char *name) {
  for (size_t i = 0; i < stack->depth; i++) {
    const struct name *each = stack->frames[i]->function;
    if (strstr(each->brief, name) || (strpbrk(name, "(<") && strstr(each->full, name)))
      return true;
  }
  return false;
}

static bool is_in_file(const struct frame *frame) {
  g_autofree char *whole = g_canonicalize_filename(file, NULL);
  return frame && (strstr(frame->file, file) || g_str_equal(frame->file, whole));
}

static bool is_wanted(const struct access_site *site, enum side side) {
  return (!file || is_in_file(access_frame(site->stack))) &&
         (!function || passes_through(site->stack, function)) &&
         (!kernel || (side == SIDE_DEVICE && passes_through(site->stack, kernel)));
}

static void print_lines(const GArray *uses) {
  struct table *table = table_new(">reads|>bytes|>writes|>bytes|>coalesced|side|@line");
  size_t limit = row_limit(DEFAULT_LINES);
  for (size_t i = 0; i < MIN(uses->len, limit); i++) {
    const struct line_use *use = &g_array_index(uses, struct line_use, i);
    const struct prof_site_counts *counts = &use->counts;
    g_autofree char *text = line_text(use->frame);
    table_traffic(table, &counts->traffic);
    table_cell(table, "%s", counts->steps ? percent(counts->ideal_steps, counts->steps).text : "");
    table_cell(table, "%s%s", side_names[use->side],
               has_whole_traffic(use->context, use->side) ? "" : ", at least");
    table_cell(table, "%s", text);
  }
  table_print(table);
  print_omitted(uses->len, limit, "line");
}

// Each returns false if there is no line to show.
static bool list_allocations(const GPtrArray *sites) {
  size_t count = 0, limit = row_limit(DEFAULT_ALLOCATIONS);
  EACH_POINTER (struct site, site, sites) {
    g_autoptr(GArray) uses = line_uses_of(&site->sum);
    if (!uses->len || count++ >= limit)
      continue;
    print_site_heading(site);
    print_lines(uses);
  }
  print_omitted(count, limit, "allocation");
  return count;
}

static bool list_source(const struct profile *profile, const GPtrArray *sites) {
  g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
  EACH_POINTER (struct site, site, sites)
    add_line_uses(uses, &site->sum, is_wanted);
  if (uses->len)
    print_annotated(profile, uses);
  return uses->len;
}

static int run_lines(char **paths) {
  struct profile *profile = load_selection(paths);
  name_variables(profile);
  print_heading(profile);
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &traffic_measure);
  bool has_lines =
      file || function || kernel ? list_source(profile, sites) : list_allocations(sites);
  if (!has_lines)
    print(PLAIN, "\nNo lines: %s.\n", why_no_lines(profile));
  else if (!profile_has_sites(profile))
    print(DIM, "\nSome lines are missing: %s.\n", NO_SITES_REASON);
  else if (!kernel && !profile_count_measured(profile, PROF_HAS_HOST_DETAIL))
    print(DIM, "\nThe host's lines need all code built with -fgpu-memprof-detail.\n");
  g_clear_pointer(&sites, g_ptr_array_unref);
  profile_free(profile);
  return 0;
}

const struct command lines_command = {
    .name = "lines",
    .operands = "PROFILE...",
    .summary = "Which lines read and write an allocation, and what does a line touch?",
    .details = "Lists the allocations with the most traffic, each with the lines that accessed it. "
               "With --file, --function or --kernel it shows the source instead, with each line's "
               "traffic in the margin and its allocations below. Kernels have lines in every "
               "build, and the host in builds with -fgpu-memprof-detail.",
    .options = options,
    .examples = {{"app.prof", "The busiest allocations, and their lines"},
                 {"--match mesh.cpp:88 app.prof", "Who uses the blocks from this line"},
                 {"--kernel stencil app.prof", "One kernel's source, with its traffic"}},
    .run = run_lines,
};
