// `gpu-memprof dispatches`: which kernel launch read and wrote how much of which buffer.
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "view/parts.h"
#include "view/selection.h"

#include <string.h>

enum { DEFAULT_KERNELS = 15, DEFAULT_LAUNCHES = 10, KERNEL_WIDTH = 70 };

static char *kernel_filter;
static gboolean largest_first, with_stacks;

static const GOptionEntry options[] = {
    {"kernel", 'k', 0, G_OPTION_ARG_FILENAME, &kernel_filter,
     "Only kernels with TEXT in their name or their ranges.", "TEXT"},
    {"largest", 0, 0, G_OPTION_ARG_NONE, &largest_first,
     "List the launches that moved the most bytes first.", NULL},
    {"stacks", 0, 0, G_OPTION_ARG_NONE, &with_stacks,
     "Show each launch's stack, not just its site.", NULL},
    {0},
};

// A kernel's launches, or one of them.
struct launches {
  const struct dispatch *first;
  uint64_t count, unmeasured;
  struct prof_traffic traffic, shared;
  uint64_t timed, duration_ns;
  unsigned tiers;                 // Bit n for prof_tier n.
  const struct dispatch *dearest; // The first one of the dearest tier, or NULL.
};

static int compare_launches(const void *left, const void *right) {
  const struct prof_traffic *a = &((const struct launches *)left)->traffic;
  const struct prof_traffic *b = &((const struct launches *)right)->traffic;
  return COMPARE(b->bytes_read + b->bytes_written, a->bytes_read + a->bytes_written);
}

static bool is_wanted(const struct profile *profile, const struct dispatch *dispatch) {
  if (kernel_filter && !strstr(dispatch->kernel->full, kernel_filter) &&
      !strstr(dispatch_name(dispatch), kernel_filter) &&
      !(dispatch->range_path && strstr(dispatch->range_path, kernel_filter)))
    return false;
  if (!has_filter())
    return true;
  for (size_t i = 0; i < dispatch->buffer_count; i++)
    if (is_selected(profile_context(profile, dispatch->buffers[i].context)))
      return true;
  return false;
}

static void add_launch(struct launches *sum, const struct profile *profile,
                       const struct dispatch *dispatch) {
  struct prof_traffic traffic = dispatch_total(profile, dispatch).traffic;
  traffic_add(&sum->traffic, &traffic);
  struct prof_traffic shared = dispatch_shared_traffic(profile, dispatch);
  traffic_add(&sum->shared, &shared);
  sum->count++;
  sum->unmeasured += dispatch->launch.state != PROF_MEASURED;
  sum->timed += dispatch->is_timed;
  sum->duration_ns += dispatch->duration_ns;
  if (!dispatch_tier_text(dispatch))
    return;
  sum->tiers |= 1U << dispatch->launch.tier;
  if (!sum->dearest || dispatch->launch.tier > sum->dearest->launch.tier)
    sum->dearest = dispatch;
}

static GArray *sum_by_kernel(const struct profile *profile, const GArray *launches) {
  GArray *kernels = NEW_ARRAY(struct launches);
  g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
  EACH (struct launches, launch, launches) {
    const char *name = dispatch_kernel_name(launch->first);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
    if (!number) {
      g_array_append_val(kernels, (struct launches){.first = launch->first});
      number = kernels->len;
      g_hash_table_insert(numbers, (char *)name, GUINT_TO_POINTER(number));
    }
    add_launch(&g_array_index(kernels, struct launches, number - 1), profile, launch->first);
  }
  g_array_sort(kernels, compare_launches);
  return kernels;
}

// "blocks", or "up to blocks" if other launches had a cheaper tier.
static struct short_text tier_cell(const struct launches *kernel) {
  if (!kernel->dearest)
    return (struct short_text){0};
  bool is_mixed = kernel->tiers != 1U << kernel->dearest->launch.tier;
  return short_text("%s%s", is_mixed ? "up to " : "", dispatch_tier_text(kernel->dearest));
}

static void add_speed_cells(struct table *table, const struct launches *kernel) {
  bool is_timed = kernel->timed == kernel->count;
  double bytes = (double)kernel->traffic.bytes_read + (double)kernel->traffic.bytes_written;
  table_cell(table, "%s", is_timed ? human_duration(kernel->duration_ns).text : "");
  table_cell(table, "%s",
             is_timed && kernel->duration_ns && !kernel->unmeasured
                 ? grouped_real(bytes / (double)kernel->duration_ns).text
                 : "");
}

// Says why for the kernels that cost more than a formula.
static void explain_tiers(const GArray *kernels, size_t limit) {
  for (size_t i = 0; i < MIN(kernels->len, limit); i++) {
    const struct dispatch *dearest = g_array_index(kernels, struct launches, i).dearest;
    if (!dearest || dearest->launch.tier == PROF_TIER_FORMULA)
      continue;
    g_autofree char *name = shortened(dispatch_name(dearest), KERNEL_WIDTH);
    print(DIM, "  %s is counted by %s: %s\n", name, dispatch_tier_text(dearest),
          dispatch_tier_reason(dearest));
  }
}

static void list_kernels(const struct profile *profile, const GArray *launches) {
  g_autoptr(GArray) kernels = sum_by_kernel(profile, launches);
  struct table *table =
      table_new(">launches|>not measured|>read|>written|>shared|>time|>GB/s|tier|kernel");
  size_t limit = row_limit(DEFAULT_KERNELS);
  for (size_t i = 0; i < MIN(kernels->len, limit); i++) {
    const struct launches *kernel = &g_array_index(kernels, struct launches, i);
    bool measured = kernel->unmeasured < kernel->count;
    g_autofree char *name = shortened(dispatch_kernel_name(kernel->first), KERNEL_WIDTH);
    table_text(table, grouped(kernel->count));
    table_cell(table, "%s", kernel->unmeasured ? grouped(kernel->unmeasured).text : "");
    table_cell(table, "%s", measured ? human_bytes(kernel->traffic.bytes_read).text : "");
    table_cell(table, "%s", measured ? human_bytes(kernel->traffic.bytes_written).text : "");
    uint64_t shared_bytes = kernel->shared.bytes_read + kernel->shared.bytes_written;
    table_cell(table, "%s", shared_bytes ? human_bytes(shared_bytes).text : "");
    add_speed_cells(table, kernel);
    table_text(table, tier_cell(kernel));
    table_cell(table, "%s", name);
  }
  print(BOLD, "\nKernels\n");
  table_print(table);
  print_omitted(kernels->len, limit, "kernel");
  explain_tiers(kernels, limit);
}

static struct short_text extent_text(const uint64_t extent[3]) {
  if (extent[1] <= 1 && extent[2] <= 1)
    return grouped(extent[0]);
  return extent[2] <= 1
             ? short_text("%" PRIu64 "x%" PRIu64, extent[0], extent[1])
             : short_text("%" PRIu64 "x%" PRIu64 "x%" PRIu64, extent[0], extent[1], extent[2]);
}

static void print_launch_heading(const struct profile *profile, const struct dispatch *dispatch) {
  const struct prof_dispatch *launch = &dispatch->launch;
  g_autofree char *name = shortened(dispatch_name(dispatch), KERNEL_WIDTH);
  print(BOLD, "\n#%" PRIu64 " %s", launch->id, name);
  print(DIM, "  grid %s, work-group %s, device %" PRIu64, extent_text(launch->grid).text,
        extent_text(launch->workgroup).text, launch->device);
  if (launch->stream_plus_one)
    print(DIM, ", stream %" PRIu64, launch->stream_plus_one - 1);
  print(DIM, ", at %s", human_duration(launch->time_ns).text);
  if (dispatch->is_timed)
    print(DIM, ", ran %s", human_duration(dispatch->duration_ns).text);
  double bandwidth;
  if (dispatch_bandwidth(profile, dispatch, &bandwidth))
    print(DIM, ", %s GB/s", grouped_real(bandwidth).text);
  print(PLAIN, "\n");
}

static void print_launch_origin(const struct dispatch *dispatch) {
  if (dispatch_tier_text(dispatch))
    print(DIM, "  counted by %s: %s\n", dispatch_tier_text(dispatch),
          dispatch_tier_reason(dispatch));
  if (dispatch->range_path != dispatch->label)
    print(DIM, "  in %s\n", dispatch->range_path);
  if (!dispatch->stack)
    return;
  const struct frame *site = stack_user_frame(dispatch->stack);
  if (site && !with_stacks && !wants_full_stacks()) {
    g_autofree char *text = frame_text(site);
    print(DIM, "  launched at %s\n", text);
    return;
  }
  print(DIM, "  launched by\n");
  print_stack(dispatch->stack, 4);
}

static void print_launch(const struct profile *profile, const struct dispatch *dispatch) {
  print_launch_heading(profile, dispatch);
  if (dispatch->launch.state != PROF_MEASURED)
    print(PLAIN, "  accesses not measured: %s\n", dispatch_state_text(dispatch));
  else if (!dispatch->buffer_count)
    print(PLAIN, "  touched no allocation\n");
  struct table *table =
      table_new(">reads|>bytes|>writes|>bytes|>distinct|>coalesced|space|@buffer");
  for (size_t i = 0; i < dispatch->buffer_count; i++) {
    const struct prof_dispatch_buffer *buffer = &dispatch->buffers[i];
    const struct context *context = profile_context(profile, buffer->context);
    if (!is_selected(context))
      continue;
    table_traffic(table, &buffer->traffic);
    table_cell(table, "%s",
               has_distinct_bytes(buffer) ? human_bytes(buffer->distinct_bytes).text : "");
    table_cell(table, "%s",
               buffer->segments ? percent(buffer->ideal_segments, buffer->segments).text : "");
    table_text(table, space_text(context));
    table_site(table, context, 1);
  }
  table_print(table);
  print_launch_origin(dispatch);
}

static void list_launches(const struct profile *profile, GArray *launches) {
  if (largest_first)
    g_array_sort(launches, compare_launches);
  size_t limit = row_limit(DEFAULT_LAUNCHES);
  for (size_t i = 0; i < MIN(launches->len, limit); i++)
    print_launch(profile, g_array_index(launches, struct launches, i).first);
  print_omitted(launches->len, limit, "launch");
}

static int run_dispatches(char **paths) {
  struct profile *profile = load_profiles(paths);
  name_variables(profile);
  g_autoptr(GArray) launches = NEW_ARRAY(struct launches);
  EACH (struct dispatch, dispatch, profile->dispatches) {
    struct launches one = {.first = dispatch};
    add_launch(&one, profile, dispatch);
    if (is_wanted(profile, dispatch))
      g_array_append_val(launches, one);
  }
  print_heading(profile);
  if (launches->len) {
    list_kernels(profile, launches);
    list_launches(profile, launches);
  } else {
    print(PLAIN, "\n%s\n",
          profile->dispatches->len ? "No launch matches." : "No kernel was launched.");
  }
  profile_free(profile);
  return 0;
}

const struct command dispatches_command = {
    .name = "dispatches",
    .operands = "PROFILE...",
    .summary = "Which kernel launch read and wrote how much of which buffer?",
    .details = "Sums the traffic and the time of each kernel, and says which tier counted it and "
               "why. Then lists launches with their streams, their sites and the buffers that they "
               "touched. Detail builds add shared memory, the distinct bytes touched, and "
               "coalescing. --space and "
               "--match choose buffers. For every row in a spreadsheet, use `export --format csv`.",
    .options = options,
    .examples = {{"app.prof", "Every kernel, and the first launches"},
                 {"--kernel stencil --largest app.prof", "One kernel's heaviest launches"},
                 {"--match main.hip:31 app.prof", "Who touched the buffer from this line"}},
    .run = run_dispatches,
};
