// `export --format placement`: chooses the device buffers that -fgpu-memprof-place puts in host memory.
#include "analysis/fit.h"
#include "budget/quantity.h"
#include "export/call_paths.h"
#include "export/export.h"
#include "findings/kinds.h"
#include "support/message.h"
#include "view/selection.h"

// A pass is traffic of the buffer's own size.
enum {
  LARGE_BYTES = 1 << 20,
  COLD_SHARE = 16,    // A buffer is cold with no more than 1/16 of a pass by kernels;
  MOST_PASSES = 2,    // or with this many,
  BUSIEST_FACTOR = 4, // if another buffer has this many times more.
  MOST_COPY_PASSES = 4,
};

static char *fit_text;

static const GOptionEntry options[] = {
    {"fit", 0, 0, G_OPTION_ARG_FILENAME, &fit_text,
     "For placement: move the cheapest buffers that leave at most SIZE on each device.", "SIZE"},
    {0},
};

// Contexts that a build cannot tell apart, and so are moved together or not at all.
struct candidate {
  const struct context_path *paths; // The first has the calls that all start with.
  size_t path_count;
  uint64_t held_bytes, allocated_bytes, largest_bytes, kernel_bytes, copied_bytes;
  const char *obstacle; // Why it must stay, or NULL.
};

struct plan {
  const struct profile *profile;
  GArray *sites, *holdings;
  struct fit_item *items; // One for each site.
};

static bool has_host_form(const struct frame *allocator) {
  const char *api = allocator->function->brief;
  return g_regex_match_simple("^(hip|cuda)Malloc(Pitch|3D|Async(_ptsz)?)?$", api, 0, 0);
}

// An atomic is one access, but both a read and a write.
static bool has_atomics(const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  return totals->device.reads + totals->device.writes >
         context_accesses(context) - totals->host_accesses;
}

static const char *obstacle_of(const struct profile *profile, const struct context_path *path) {
  const struct context *context = path->context;
  if (!has_host_form(context->stack.frames[0]))
    return "the function that allocates it has no form for host memory";
  if (!has_device_traffic(context))
    return "it was exported to another process, or kernels that were not measured could reach it";
  if (has_atomics(context))
    return "kernels use atomics on it, which the bus may not carry";
  if (context->backs_pool)
    return "a pool hands it out";
  if (context->usage && (context->usage->flags & PROF_USE_BESIDE_MPI) &&
      !knows_device_use(profile, context))
    return "MPI may use it unseen; if it gets no GPU buffer, pass --no-gpu-aware-mpi";
  if (!knows_device_use(profile, context))
    return "some of its uses were not recorded";
  if (!path->calls->len)
    return "no call on its stack has a line; build that code with -fgpu-memprof";
  return is_selected(context) ? NULL : "--match or --space leaves it out";
}

// The steps of several processes cannot be compared, so there everything is held all the time.
static struct holding holding_of(const struct profile *profile, const struct context *context) {
  const struct prof_usage *usage = context->usage;
  if (profile->processes->len == 1 && usage && usage->blocks == context->totals.allocs)
    return (struct holding){NO_ITEM, usage->held_bytes, usage->opened_at, usage->closed_at,
                            usage->devices ? usage->devices : UINT64_MAX};
  return (struct holding){NO_ITEM, context->summary.spread[PROF_SPREAD_PEAK_BYTES].max, 0,
                          PROF_NEVER, UINT64_MAX};
}

static void add_to_last_site(struct plan *plan, const struct context_path *path) {
  struct candidate *site = LAST(struct candidate, plan->sites);
  const struct prof_totals *totals = &path->context->totals;
  struct holding holding = holding_of(plan->profile, path->context);
  site->path_count++;
  site->held_bytes += holding.bytes;
  site->allocated_bytes += totals->bytes_allocated;
  site->largest_bytes = MAX(site->largest_bytes, totals->mib.size.max);
  site->kernel_bytes += totals->device.bytes_read + totals->device.bytes_written;
  site->copied_bytes += totals->copied_in + totals->copied_out;
  if (!site->obstacle)
    site->obstacle = obstacle_of(plan->profile, path);
  g_array_append_val(plan->holdings, holding);
}

// A build matches any stack that starts with a path's calls, so longer paths go with it.
static void find_sites(struct plan *plan, const GArray *paths) {
  EACH (struct context_path, path, paths) {
    const struct context_path *first =
        plan->sites->len ? LAST(struct candidate, plan->sites)->paths : NULL;
    if (!first || !first->calls->len || common_calls(first, path) < first->calls->len)
      g_array_append_vals(plan->sites, &(struct candidate){.paths = path}, 1);
    add_to_last_site(plan, path);
  }
  plan->items = g_new0(struct fit_item, plan->sites->len);
  for (size_t i = 0, held = 0; i < plan->sites->len; i++) {
    const struct candidate *site = &g_array_index(plan->sites, struct candidate, i);
    plan->items[i].cost = site->kernel_bytes + site->copied_bytes;
    for (size_t end = held + site->path_count; held < end; held++)
      g_array_index(plan->holdings, struct holding, held).item = site->obstacle ? NO_ITEM : i;
  }
}

static struct fit_item *item_of(const struct plan *plan, const struct candidate *site) {
  return &plan->items[site - (struct candidate *)plan->sites->data];
}

static double passes_over(const struct candidate *site) {
  uint64_t processes = MAX(site->paths->context->summary.members, 1);
  return (double)site->kernel_bytes / (double)processes / (double)MAX(site->held_bytes, 1);
}

static void choose_cold(struct plan *plan) {
  double busiest = 0;
  EACH (struct candidate, site, plan->sites)
    if (site->largest_bytes >= LARGE_BYTES)
      busiest = MAX(busiest, passes_over(site));
  EACH (struct candidate, site, plan->sites) {
    bool is_cold = site->kernel_bytes <= site->allocated_bytes / COLD_SHARE ||
                   passes_over(site) <= MIN(MOST_PASSES, busiest / BUSIEST_FACTOR);
    item_of(plan, site)->is_chosen = !site->obstacle && site->largest_bytes >= LARGE_BYTES &&
                                     is_cold &&
                                     site->copied_bytes / MOST_COPY_PASSES <= site->allocated_bytes;
  }
}

// The measured peak of the largest process, over all its devices.
static uint64_t measured_peak(const struct profile *profile) {
  uint64_t peak = 0;
  EACH (struct process, process, profile->processes)
    peak = MAX(peak, process->figures.peak_bytes[PROF_DEVICE]);
  return peak;
}

static uint64_t predicted_peak(const struct plan *plan) {
  return MIN(fit_peak(plan->holdings, plan->items), measured_peak(plan->profile));
}

static _Noreturn void fail_to_fit(const struct plan *plan, uint64_t limit) {
  const struct candidate *largest = NULL;
  EACH (struct candidate, site, plan->sites)
    if (site->obstacle && (!largest || site->held_bytes > largest->held_bytes))
      largest = site;
  g_autofree char *text = largest ? context_text(largest->paths->context, 2) : NULL;
  fail("--fit %s cannot be reached: up to %s must stay on the device, and that is the least that "
       "--fit takes. The largest is %s from %s: %s",
       human_bytes(limit).text, exact_bytes(predicted_peak(plan)).text,
       human_bytes(largest ? largest->held_bytes : 0).text, largest ? text : "",
       largest ? largest->obstacle : "");
}

static void choose_to_fit(struct plan *plan) {
  uint64_t limit;
  g_autofree char *text = g_strstrip(g_utf8_make_valid(fit_text, -1));
  const char *problem = parse_bytes(text, &limit);
  if (problem)
    fail("--fit '%s' %s", text, problem);
  if (predicted_peak(plan) <= limit)
    return;
  EACH (struct candidate, site, plan->sites)
    item_of(plan, site)->is_chosen = true;
  if (predicted_peak(plan) > limit)
    fail_to_fit(plan, limit);
  if (!fit_choose(plan->holdings, plan->items, plan->sites->len, limit))
    warn("there are too many sets of buffers to try; this is the cheapest that was found");
}

static char *description_of(const struct candidate *site) {
  g_autofree char *place = context_text(site->paths->context, 2);
  g_autofree char *others =
      site->path_count > 1 ? g_strdup_printf(" and %s with the same calls",
                                             counted(site->path_count - 1, "other context").text)
                           : g_strdup("");
  if (site->obstacle)
    return g_strdup_printf("%s%s; must stay: %s", place, others, site->obstacle);
  return g_strdup_printf("%s%s; a move frees %s, and puts %s of kernels' traffic and up to %s of "
                         "copies and sets on the bus",
                         place, others, human_bytes(site->held_bytes).text,
                         human_bytes(site->kernel_bytes).text,
                         human_bytes(site->copied_bytes).text);
}

static int compare_sizes(const void *left, const void *right) {
  const struct candidate *a = *(struct candidate *const *)left,
                         *b = *(struct candidate *const *)right;
  return COMPARE(b->held_bytes, a->held_bytes);
}

static void write_site(const struct plan *plan, const struct candidate *site, FILE *out) {
  const GArray *calls = site->paths->calls;
  bool moves = item_of(plan, site)->is_chosen;
  g_autofree char *description = description_of(site);
  write_path_line(out, moves ? "move" : "keep", site->held_bytes,
                  (const struct listed_call *)calls->data, calls->len, description);
  if (moves || (site->obstacle && site->held_bytes >= LARGE_BYTES))
    print(PLAIN, "%s %s from %s\n", moves ? "Move" : "Keep", human_bytes(site->held_bytes).text,
          description);
}

static void print_summary(const struct plan *plan) {
  uint64_t sites = 0, bytes = 0, traffic = 0;
  EACH (struct candidate, site, plan->sites) {
    if (item_of(plan, site)->is_chosen) {
      sites++;
      bytes += site->held_bytes;
      traffic += item_of(plan, site)->cost;
    }
  }
  struct short_text peak = human_bytes(measured_peak(plan->profile));
  if (sites)
    print(PLAIN,
          "Moved: %s at %s of %s, with up to %s on the bus. The peak of %s becomes at most %s on a "
          "device.\n",
          human_bytes(bytes).text, grouped(sites).text, counted(plan->sites->len, "site").text,
          human_bytes(traffic).text, peak.text, human_bytes(predicted_peak(plan)).text);
  else if (fit_text)
    print(PLAIN, "Nothing is moved: each device already holds at most %s.\n",
          human_bytes(predicted_peak(plan)).text);
  else
    print(PLAIN, "Nothing is moved: no buffer of 1 MiB or more is both cold and free to move. "
                 "--fit SIZE also takes others.\n");
}

// HIP's and CUDA's headers overload their functions for typed pointers. Without those frames, a
// file made with one runtime serves a build for another.
static void drop_overloads(GArray *calls) {
  while (calls->len) {
    const struct frame *frame = g_array_index(calls, struct listed_call, 0).frame;
    if (!frame->in_library || !has_host_form(frame))
      return;
    g_array_remove_index(calls, 0);
  }
}

static GArray *device_paths(const struct profile *profile) {
  GArray *paths = new_context_paths();
  EACH_POINTER (const struct context, context, profile->contexts)
    if (context->space == PROF_DEVICE && context->totals.allocs)
      add_context_path(paths, context, false);
  EACH (struct context_path, path, paths)
    drop_overloads(path->calls);
  sort_context_paths(paths);
  return paths;
}

// A program that ran out of memory has mostly stopped there, with all its buffers still unused.
static void check_allocations_succeeded(const struct profile *profile) {
  EACH_POINTER (const char, note, profile->notes) {
    if (!g_regex_match_simple("GPU call failed.*: (hip|cuda)Malloc\\w* returned .*\\(2\\)", note, 0,
                              0))
      continue;
    if (!profile->dispatches->len)
      fail("the device ran out of memory before any kernel ran, so the use of its buffers is not "
           "known; profile on a larger one, such as -fgpu-memprof-device=cpu");
    warn("the device ran out of memory in this run; if that ended it early, buffers look colder "
         "than they are, so profile on a larger device");
  }
}

static void write_placement(const struct profile *profile, FILE *out) {
  g_autoptr(GArray) paths = device_paths(profile);
  if (!paths->len)
    fail("the profile has no device buffers; profile a HIP or CUDA program that was built with "
         "-fgpu-memprof");
  if (!ran_to_end(profile))
    fail("the program was cut short or records were lost, so its use of buffers is not known; "
         "profile a whole run");
  check_allocations_succeeded(profile);
  g_autoptr(GArray) sites = NEW_ARRAY(struct candidate), holdings = NEW_ARRAY(struct holding);
  struct plan plan = {profile, sites, holdings, NULL};
  find_sites(&plan, paths);
  if (fit_text)
    choose_to_fit(&plan);
  else
    choose_cold(&plan);

  g_autoptr(GPtrArray) by_size = g_ptr_array_new();
  EACH (struct candidate, site, sites)
    g_ptr_array_add(by_size, site);
  g_ptr_array_sort(by_size, compare_sizes);
  fputs("# For -fgpu-memprof-place. Each line has move or keep, the bytes, and the calls that "
        "allocate\n"
        "# them. You may change its first word. The lines that say keep are needed too.\n",
        out);
  print_to(stderr);
  EACH_POINTER (const struct candidate, site, by_size)
    write_site(&plan, site, out);
  print_summary(&plan);
  g_free(plan.items);
}

const struct exporter placement_exporter = {
    .name = "placement",
    .description = "Cold GPU buffers, for -fgpu-memprof-place",
    .write = write_placement,
    .options = options,
    .needs_all_contexts = true,
};
