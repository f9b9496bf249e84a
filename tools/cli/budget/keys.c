// The figures that a budget can limit.
#include "budget/budget.h"

#include "analysis/growth.h"
#include "analysis/leaks.h"
#include "analysis/lines.h"
#include "analysis/measures.h"
#include "source_lookup/types.h"

#include <math.h>

static const char *space_name(size_t i) {
  return i < PROF_SPACES ? space_names[i] : NULL;
}

static const char *kind_name(size_t i) {
  return i < finding_kind_count ? finding_kinds[i].name : NULL;
}

// A key with no space leaves pools out, because their blocks lie inside those of other spaces, and variables, which nothing allocates.
static bool is_in_part(int space, int part) {
  return part < 0 ? space != PROF_POOL && !prof_is_declared(space) : space == part;
}

static struct figure sum_over(const GPtrArray *contexts, uint64_t (*of)(const struct context *)) {
  struct figure figure = {0};
  g_autoptr(GPtrArray) sites = group_by_site(contexts, &(struct measure){.of = of});
  EACH_POINTER (struct context, context, contexts)
    figure.value += of(context);
  if (sites->len) {
    const struct site *largest = sites->pdata[0];
    figure.largest_context = largest->members->pdata[0];
    figure.has_many_calls = largest->has_many_calls;
  }
  return figure;
}

// Sums a figure over the contexts of a space, or of all but pools.
static struct figure sum_of(const struct profile *profile, int part,
                            uint64_t (*of)(const struct context *)) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (is_in_part(context->space, part) && of(context))
      g_ptr_array_add(contexts, context);
  return sum_over(contexts, of);
}

static void keep_highest(struct figure *figure, const struct process *process, uint64_t value) {
  if (value > figure->value) {
    figure->value = value;
    figure->process = process;
  }
}

static struct figure peak(const struct profile *profile, int part) {
  struct figure figure = sum_of(profile, part, measures[MEASURE_PEAK].of);
  figure.value = 0;
  EACH (struct process, process, profile->processes) {
    uint64_t bytes = 0;
    for (int space = 0; space < PROF_SPACES; space++)
      bytes += is_in_part(space, part) ? process->figures.peak_bytes[space] : 0;
    keep_highest(&figure, process, bytes);
  }
  return figure;
}

static struct figure rss(const struct profile *profile, int part) {
  (void)part;
  struct figure figure = {0};
  EACH (struct process, process, profile->processes)
    keep_highest(&figure, process, process->figures.peak_rss_bytes);
  figure.missing = figure.value ? NULL : "it was never sampled";
  return figure;
}

static struct figure allocations(const struct profile *profile, int part) {
  return sum_of(profile, part, measures[MEASURE_ALLOCS].of);
}

static uint64_t own_lost_bytes(const struct context *context) {
  return context->in_driver ? 0 : lost_bytes(context);
}

static uint64_t own_lost_blocks(const struct context *context) {
  return context->in_driver ? 0 : lost_blocks(context);
}

static struct figure lost(const struct profile *profile, int part,
                          uint64_t (*of)(const struct context *)) {
  struct figure figure = sum_of(profile, part, of);
  if (!has_leak_scan(profile) || count_unscanned(profile))
    figure.missing = "a process has no leak scan";
  if (figure.largest_context)
    figure.process = profile_process(
        profile, figure.largest_context->summary.spread[PROF_SPREAD_LOST_BLOCKS].max_member);
  return figure;
}

static struct figure leaked_bytes(const struct profile *profile, int part) {
  return lost(profile, part, own_lost_bytes);
}

static struct figure leaked_blocks(const struct profile *profile, int part) {
  return lost(profile, part, own_lost_blocks);
}

// A context's growth is in one unit only.
static uint64_t growth_bytes(const struct context *context) {
  const struct prof_growth *rates = context->summary.growth;
  return ceil(CLAMP(rates[PROF_PER_MARK].bytes + rates[PROF_PER_SECOND].bytes, 0, 0x1p62));
}

static struct figure growth_rate(const struct profile *profile, int part) {
  struct growth growth = find_growth(profile);
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  double bytes = 0;
  for (size_t i = 0; i < (part < 0 ? growth.leading : growth.contexts->len); i++) {
    struct context *context = growth.contexts->pdata[i];
    if (part >= 0 && (int)context->space != part)
      continue;
    bytes += context->summary.growth[growth.unit].bytes;
    g_ptr_array_add(contexts, context);
  }
  struct figure figure = sum_over(contexts, growth_bytes);
  figure.missing = growth.measured ? NULL : "the run is too short to tell";
  figure.value = ceil(CLAMP(bytes, 0, 0x1p63));
  growth_clear(&growth);
  return figure;
}

static struct figure count_findings(const struct profile *profile, int part,
                                    enum severity mildest) {
  if (mildest == SEVERITY_NOTE)
    find_types(profile);
  g_autoptr(GArray) all = find_findings(profile);
  struct figure figure = {0};
  EACH (struct finding, finding, all) {
    if ((part >= 0 && finding->kind != &finding_kinds[part]) || finding->kind->severity > mildest)
      continue;
    if (!figure.largest_context)
      figure.largest_context = finding->context;
    figure.value++;
  }
  return figure;
}

// Why a profile could not have shown a kind of finding, or NULL.
static const char *why_undetectable(const struct profile *profile, const char *kind) {
  static const char *const found_in_any_build[] = {"double-free", "churn", NULL};
  static const char *const need_detail_build[] = {
      "invalid-read",  "invalid-write", "use-after-free",
      "overallocated", "uncoalesced",   "cold-field",
      "false-sharing", "bank-conflict", NULL};
  static const char *const need_all_uses[] = {
      "unused", "never-read",    "early-alloc",        "late-free",
      "idle",   "reusable",      "dead-copy",          "placement",
      "cold",   "overallocated", "uninitialised-read", NULL};
  static const char *const need_sites[] = {"cold-field", "false-sharing", "bank-conflict",
                                           "uninitialised-read", NULL};
  if (g_str_equal(kind, "leak"))
    return leaked_blocks(profile, -1).missing;
  if (g_str_equal(kind, "growth"))
    return growth_rate(profile, -1).missing;
  if (g_strv_contains(need_detail_build, kind) &&
      !profile_count_measured(profile, PROF_HAS_HOST_DETAIL))
    return "it needs a build with -fgpu-memprof-detail";
  if (!g_strv_contains(found_in_any_build, kind) &&
      !profile_count_measured(profile, PROF_HAS_HOST_ACCESSES))
    return "it needs a build with -fgpu-memprof";
  if (g_strv_contains(need_sites, kind) && !profile_has_sites(profile))
    return NO_SITES_REASON;
  if (g_str_equal(kind, "cold-field") && !may_read_sources())
    return "it needs the types in the sources";
  if (g_strv_contains(need_all_uses, kind))
    return findings_caveat(profile);
  return NULL;
}

static struct figure findings(const struct profile *profile, int part) {
  struct figure figure = count_findings(profile, part, SEVERITY_NOTE);
  figure.missing = part < 0 ? NULL : why_undetectable(profile, kind_name(part));
  return figure;
}

static struct figure errors(const struct profile *profile, int part) {
  return count_findings(profile, part, SEVERITY_ERROR);
}

const struct budget_key budget_keys[] = {
    {"peak", "the sum of the spaces' peaks, in the process where it is highest", true, space_name,
     peak},
    {"rss", "the highest resident size, the profiler's own included", true, NULL, rss},
    {"allocs", "the number of allocations", false, space_name, allocations},
    {"leaks", "bytes definitely or indirectly lost, outside drivers", true, space_name,
     leaked_bytes},
    {"leaked-blocks", "the same in blocks, which counts OpenCL handles too", false, space_name,
     leaked_blocks},
    {"growth", "bytes per iteration, or per second without marks", true, space_name, growth_rate},
    {"findings", "the number of findings", false, kind_name, findings},
    {"errors", "the number of double frees and invalid accesses", false, NULL, errors},
};
const size_t budget_key_count = G_N_ELEMENTS(budget_keys);

static const char *why_unmeasured(const struct profile *profile, const struct limit *limit) {
  bool is_of_one_space = limit->key->part_name == space_name && limit->part >= 0;
  if (limit->key->measure == rss)
    return NULL;
  if (profile_count_measured(profile, PROF_LOST_RECORDS))
    return "some records were lost; see the note above";
  if (!profile_sees_host_heap(profile) && (!is_of_one_space || limit->part == PROF_HOST))
    return "the program's own allocator is not seen; see the note above";
  return NULL;
}

struct figure limit_figure(const struct profile *profile, const struct limit *limit) {
  const char *missing = why_unmeasured(profile, limit);
  return missing ? (struct figure){.missing = missing} : limit->key->measure(profile, limit->part);
}
