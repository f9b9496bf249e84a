// The answers that fit on one screen.
#include "view/overview.h"

#include "analysis/growth.h"
#include "analysis/leaks.h"
#include "analysis/owners.h"
#include "analysis/sites.h"
#include "findings/findings.h"
#include "view/parts.h"
#include "view/selection.h"

enum { DEFAULT_HOLDERS = 4, DEFAULT_ROWS = 3, CALLER_ROWS = 3, COLD_BYTES_PER_ACCESS = 64 };

// A site or a space that holds less than this share of the peak is left off the first screen.
static const double negligible = 0.01;

static void print_resident_line(const struct profile *profile) {
  uint64_t resident = 0, unexplained = 0;
  EACH (struct process, process, profile->processes) {
    resident += process->figures.peak_rss_bytes;
    unexplained += unexplained_rss_bytes(process);
  }
  if (!resident)
    return;
  print(PLAIN, "  Peak RSS %s", human_bytes(resident).text);
  if (unexplained)
    print(DIM, "; at least %s is in no space (code, stacks, files, the profiler)\n",
          human_bytes(unexplained).text);
  else
    print(DIM, ", no more than the spaces hold\n");
}

static void print_peaks(const struct profile *profile) {
  bool is_sum = profile->processes->len > 1;
  print(BOLD, "\nPeak memory%s\n", is_sum ? ", summed over the processes" : "");
  struct table *table = table_new("space|>peak|>at|>allocations|>allocated|>live at end");
  for (int space = 0; space < PROF_SPACES; space++) {
    struct context total = space_total(profile, space);
    if (space == PROF_SHARED)
      continue;
    if (!total.totals.allocs && (space != PROF_HOST || !profile_sees_host_heap(profile)))
      continue;
    table_cell(table, "%s", space == PROF_POOL ? "in pools" : space_names[space]);
    table_text(table, measure_text(&measures[MEASURE_PEAK], &total));
    table_cell(table, "%s", is_sum ? "" : human_duration(profile->peaks[space].time_ns).text);
    table_text(table, grouped(total.totals.allocs));
    table_text(table, measure_text(&measures[MEASURE_BYTES], &total));
    table_text(table, measure_text(&measures[MEASURE_LIVE], &total));
  }
  table_print(table);
  print_resident_line(profile);
}

static void add_holding(struct table *table, const struct context *sum, uint64_t peak_bytes) {
  table_text(table, human_bytes(sum->totals.bytes_at_peak));
  table_text(table, percent(sum->totals.bytes_at_peak, peak_bytes));
  table_text(table, counted(sum->totals.blocks_at_peak, context_noun(sum)));
}

static void add_callers(struct table *table, const struct site *site, uint64_t peak_bytes) {
  g_autoptr(GPtrArray) callers = group_by_caller(site, &measures[MEASURE_PEAK]);
  for (size_t i = 0; i < MIN(callers->len, CALLER_ROWS); i++) {
    const struct site *caller = callers->pdata[i];
    if (caller->sum.totals.bytes_at_peak < 5 * negligible * peak_bytes)
      break;
    g_autofree char *text = frame_text(caller->frame);
    add_holding(table, &caller->sum, peak_bytes);
    table_cell(table, "  of that, via %s%s%s", text, caller->sum.variable ? " " : "",
               caller->sum.variable ? caller->sum.variable : "");
  }
}

static void print_holders(const struct profile *profile, const GPtrArray *sites,
                          enum prof_space space) {
  uint64_t peak_bytes = profile->peaks[space].bytes, rest_bytes = 0;
  size_t shown = 0, rest = 0;
  uint64_t largest_bytes = profile->peaks[profile_largest_space(profile)].bytes;
  bool has_top_option = row_limit(0) != 0;
  if (!peak_bytes || (peak_bytes < negligible * largest_bytes && !has_top_option))
    return;
  print(BOLD, "\nWho held the %s peak\n", space_names[space]);
  struct table *table = table_new(">|>|>|@");
  EACH_POINTER (struct site, site, sites) {
    uint64_t bytes = site->sum.totals.bytes_at_peak;
    if (site->sum.space != space || !bytes)
      continue;
    size_t limit = row_limit(bytes < negligible * peak_bytes && shown ? 0 : DEFAULT_HOLDERS);
    if (shown >= limit) {
      rest++;
      rest_bytes += bytes;
      continue;
    }
    shown++;
    add_holding(table, &site->sum, peak_bytes);
    table_site(table, &site->sum, site->has_many_calls ? 0 : 1);
    add_callers(table, site, peak_bytes);
  }
  table_print(table);
  if (rest)
    print(DIM, "  and %s in %s\n", human_bytes(rest_bytes).text, counted(rest, "other site").text);
}

static bool is_cold(const struct context *context) {
  return has_accesses(context) &&
         context_accesses(context) < context->totals.bytes_allocated / COLD_BYTES_PER_ACCESS;
}

static void print_access_table(const char *title, const GPtrArray *contexts) {
  if (!contexts->len)
    return;
  print(BOLD, "\n%s\n", title);
  struct table *table = table_new(">accesses|>allocated|>per byte|space|@");
  for (size_t i = 0; i < MIN(contexts->len, row_limit(DEFAULT_ROWS)); i++) {
    const struct context *context = contexts->pdata[i];
    table_text(table, grouped(context_accesses(context)));
    table_text(table, human_bytes(context->totals.bytes_allocated));
    uint64_t bytes = MAX(context->totals.bytes_allocated, 1);
    uint64_t whole_per_byte = context_accesses(context) / bytes;
    if (whole_per_byte < 100)
      table_cell(table, "%.3g", (double)context_accesses(context) / bytes);
    else
      table_text(table, grouped(whole_per_byte));
    table_text(table, space_text(context));
    table_site(table, context, 1);
  }
  table_print(table);
}

static void print_hot_and_cold(const struct profile *profile) {
  uint64_t highest_peak = profile->peaks[profile_largest_space(profile)].bytes;
  g_autoptr(GPtrArray) hot = g_ptr_array_new();
  g_autoptr(GPtrArray) cold = g_ptr_array_new();
  g_autoptr(GPtrArray) sites = NULL;
  g_autoptr(GPtrArray) calls = sum_by_call(profile->contexts, &measures[MEASURE_BYTES], &sites);
  EACH_POINTER (struct context, context, calls) {
    if (!is_cold(context) && measure_value(&measures[MEASURE_ACCESSES], context))
      g_ptr_array_add(hot, context);
    // The accesses of a library that was not rebuilt are unseen, so its blocks only look cold.
    if (is_cold(context) && !is_librarys_own(context) && !has_escaped(context) &&
        !context->backs_pool && context->totals.peak_bytes >= negligible * highest_peak)
      g_ptr_array_add(cold, context);
  }
  sort_contexts(hot, &measures[MEASURE_ACCESSES]);
  sort_contexts(cold, &measures[MEASURE_MAX]);
  print_access_table("Hot", hot);
  print_access_table("Cold: under one access for each 64 bytes", cold);
}

static int longer_first(const void *a, const void *b) {
  return COMPARE(((const struct named_range *)b)->duration_ns,
                 ((const struct named_range *)a)->duration_ns);
}

static void print_ranges(const struct profile *profile) {
  enum { PATH_WIDTH = 100 };
  if (!profile->ranges->len)
    return;
  g_autoptr(GArray) ranges = g_array_copy(profile->ranges);
  g_array_sort(ranges, longer_first);
  size_t limit = row_limit(DEFAULT_HOLDERS);
  struct table *table = table_new(">times|>in all|range");
  for (size_t i = 0; i < MIN(ranges->len, limit); i++) {
    const struct named_range *range = &g_array_index(ranges, struct named_range, i);
    g_autofree char *path = shortened(range->path, PATH_WIDTH);
    table_text(table, grouped(range->count));
    table_text(table, human_duration(range->duration_ns));
    table_cell(table, "%s", path);
  }
  print(BOLD, "\nRanges\n");
  table_print(table);
  print_omitted(ranges->len, limit, "range");
}

static void print_leak_line(const struct profile *profile) {
  if (!has_leak_scan(profile)) {
    print(PLAIN, "not scanned: %s\n", no_scan_reason(profile));
    return;
  }
  struct amount own = {0}, possibly = {0}, others = {0};
  g_autoptr(GArray) leaks = find_leaks(profile, PROF_POSSIBLY);
  EACH (struct leak, leak, leaks) {
    // An OpenCL handle has no size of its own, so count what the driver holds for it.
    if (leak->in_user_code && leak_lost(leak).blocks && !leak_lost(leak).bytes)
      own.bytes += leak->in_driver.bytes;
    amount_add(leak->in_user_code ? &own : &others, leak_lost(leak));
    amount_add(leak->in_user_code ? &possibly : &others, leak->own.kinds[PROF_POSSIBLY]);
  }
  if (own.blocks)
    print(BAD, "%s lost in %s", human_bytes(own.bytes).text, counted(own.blocks, "block").text);
  else if (!leak_scan_gap(profile))
    print(GOOD, "none%s", possibly.blocks || others.blocks ? " for certain in your code" : "");
  if (leak_scan_gap(profile))
    print(BAD, "%s: %s", own.blocks ? "; there may be more" : "not known", leak_scan_gap(profile));
  if (possibly.blocks)
    print(PLAIN, "; %s possibly lost", human_bytes(possibly.bytes).text);
  if (others.blocks)
    print(DIM, "; %s in drivers and libraries", human_bytes(others.bytes).text);
  print(PLAIN, "\n");
}

static void print_growth_line(const struct profile *profile) {
  struct growth growth = find_growth(profile);
  for (int i = 0; i < PROF_SPACES; i++) {
    enum prof_space space = growth.spaces[i];
    const struct prof_growth *rate = &growth.totals[space];
    if (rate->bytes <= 0 && rate->blocks <= 0)
      continue;
    print(BOLD, "%-10s", i ? "" : "Growth:");
    print(BAD, "%s (%s)\n",
          growth_text(rate, human_bytes(rate->bytes), space_noun(space),
                      growth_unit_text(growth.unit))
              .text,
          space_names[space]);
  }
  growth_clear(&growth);
}

static void print_kernel_line(const struct profile *profile) {
  struct prof_traffic traffic = {0};
  size_t unmeasured = 0, count = profile->dispatches->len;
  EACH (struct dispatch, dispatch, profile->dispatches) {
    struct prof_dispatch_buffer total = dispatch_total(profile, dispatch);
    traffic_add(&traffic, &total.traffic);
    unmeasured += dispatch->launch.state != PROF_MEASURED;
  }
  if (!count)
    return;
  print(BOLD, "Kernels:  ");
  print(PLAIN, "%s", counted(count, "launch").text);
  if (unmeasured < count)
    print(PLAIN, " read %s and wrote %s", human_bytes(traffic.bytes_read).text,
          human_bytes(traffic.bytes_written).text);
  if (unmeasured)
    print(PLAIN, "; the accesses of %s were not measured", grouped(unmeasured).text);
  print(PLAIN, "\n");
}

static void print_finding(const struct profile *profile, const struct finding *finding) {
  g_autofree char *site = context_text(finding->context, finding->contexts ? 0 : 1);
  print(finding->kind->severity == SEVERITY_NOTE ? BOLD : BAD, "%s", finding->kind->name);
  print(LOCATION, " %s", site);
  print(PLAIN, ": %s", finding->evidence);
  struct prof_spread lost = finding->context->summary.spread[PROF_SPREAD_LOST_BLOCKS];
  if (profile->processes->len > 1 && g_str_equal(finding->kind->name, "leak"))
    print(PLAIN, ", most in %s", process_text(profile_process(profile, lost.max_member)).text);
  print(PLAIN, "\n");
}

// `shown` has the contexts so far, since each gets one step.
static void print_step(const struct profile *profile, const GArray *findings,
                       const struct finding *finding, GHashTable *shown) {
  bool leads = &g_array_index(findings, struct finding, finding->cause) == finding;
  if (g_hash_table_size(shown) == row_limit(DEFAULT_ROWS) || !leads ||
      !g_hash_table_add(shown, (void *)finding->context))
    return;
  g_autofree char *saving = finding_saving_text(finding);
  print(PLAIN, "  %u. ", g_hash_table_size(shown));
  print_finding(profile, finding);
  print(PLAIN, "     %s%s", finding->is_minor ? "minor: " : "", finding->advice);
  print(GOOD, "%s%s\n", saving ? "; " : "", saving ? saving : "");
}

static void print_next_steps(const struct profile *profile) {
  g_autoptr(GArray) findings = find_findings(profile);
  g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
  print(BOLD, "\nWhat to do next\n");
  EACH (struct finding, finding, findings)
    if (!finding->is_minor)
      print_step(profile, findings, finding, shown);
  EACH (struct finding, finding, findings)
    if (finding->is_minor)
      print_step(profile, findings, finding, shown);
  if (findings->len > g_hash_table_size(shown))
    print(DIM, "  `gpu-memprof advise` explains %s%s.\n", findings->len > 1 ? "all " : "",
          counted(findings->len, "finding").text);
  if (!findings->len)
    print(PLAIN, "  No findings. Add --stacks for the call stacks behind the peak.\n");
  if (!profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    print(PLAIN, "  Accesses were not counted: rebuild with -fgpu-memprof to see what is used.\n");
  else if (findings_caveat(profile))
    print(DIM, "  %s\n", findings_caveat(profile));
}

void print_overview(const struct profile *profile) {
  g_autoptr(GPtrArray) sites = group_by_site(profile->contexts, &measures[MEASURE_PEAK]);
  print_peaks(profile);
  print_processes(profile);
  for (int space = 0; space < PROF_SPACES; space++)
    print_holders(profile, sites, space);
  print_hot_and_cold(profile);
  print_ranges(profile);
  print(BOLD, "\nLeaks:    ");
  print_leak_line(profile);
  print_growth_line(profile);
  print_kernel_line(profile);
  print_next_steps(profile);
}

void print_run_summary(const struct profile *profile, const char *prefix) {
  uint64_t allocs = 0;
  EACH (struct process, process, profile->processes)
    allocs += process->figures.allocs;
  if (!profile_sees_host_heap(profile))
    print(BAD, "%sthe program's own allocator is not seen, so host figures are too low\n", prefix);
  print(PLAIN, "%s%s; peak", prefix, counted(allocs, "allocation").text);
  for (int space = 0; space < PROF_SPACES; space++)
    if (space == PROF_HOST || profile->peaks[space].bytes)
      print(PLAIN, "%s %s %s", space == PROF_HOST ? "" : ",",
            human_bytes(profile->peaks[space].bytes).text, space_names[space]);
  print(PLAIN, "%s\n",
        profile_count_measured(profile, PROF_HAS_HOST_ACCESSES)
            ? ""
            : "; no access counts without -fgpu-memprof");
  print(PLAIN, "%sleaks: ", prefix);
  print_leak_line(profile);
  g_autoptr(GArray) findings = find_findings(profile);
  if (findings->len) {
    print(PLAIN, "%s", prefix);
    print_finding(profile, &g_array_index(findings, struct finding, 0));
  }
}
