// Builds a profile's tables and answers simple questions about it.
#include "model/profile.h"

#include <stdlib.h>
#include <string.h>

static unsigned context_hash(const void *key) {
  const struct context *context = key;
  return stack_hash(&context->stack) + context->space + g_direct_hash(context->pool) +
         g_direct_hash(context->label);
}

static int context_equal(const void *left, const void *right) {
  const struct context *a = left, *b = right;
  return a->space == b->space && a->in_driver == b->in_driver && a->pool == b->pool &&
         a->label == b->label && stack_equal(&a->stack, &b->stack);
}

static unsigned fault_hash(const void *key) {
  const struct fault *fault = key;
  return stack_hash(&fault->stack) + fault->figures.context + g_direct_hash(fault->device_location);
}

static int fault_equal(const void *left, const void *right) {
  const struct fault *a = left, *b = right;
  return a->figures.kind == b->figures.kind && a->figures.context == b->figures.context &&
         a->device_location == b->device_location && stack_equal(&a->stack, &b->stack);
}

static void clear_snapshot(void *element) {
  struct snapshot *snapshot = element;
  g_array_unref(snapshot->changes);
  g_array_unref(snapshot->buffers);
}

static void clear_dispatch(void *element) {
  g_free(((struct dispatch *)element)->buffers);
}

static void clear_fault(void *element) {
  g_free(((struct fault *)element)->stack.frames);
}

struct profile *profile_new(void) {
  struct profile *profile = g_new0(struct profile, 1);
  profile->processes = NEW_ARRAY(struct process);
  profile->contexts = g_ptr_array_new();
  profile->notes = g_ptr_array_new();
  profile->timeline = NEW_ARRAY(struct prof_sample);
  profile->snapshots = NEW_ARRAY(struct snapshot);
  profile->dispatches = NEW_ARRAY(struct dispatch);
  profile->leak_links = NEW_ARRAY(struct prof_leak_link);
  profile->ranges = NEW_ARRAY(struct named_range);
  profile->slices = NEW_ARRAY(struct range_slice);
  profile->faults = NEW_ARRAY(struct fault);
  g_array_set_clear_func(profile->snapshots, clear_snapshot);
  g_array_set_clear_func(profile->dispatches, clear_dispatch);
  g_array_set_clear_func(profile->faults, clear_fault);
  for (int space = 0; space < PROF_SPACES; space++)
    profile->peaks[space].buffers = NEW_ARRAY(struct prof_buffer);
  profile->context_set = g_hash_table_new(context_hash, context_equal);
  profile->fault_ids = g_hash_table_new_full(fault_hash, fault_equal, g_free, NULL);
  return profile;
}

void profile_free(struct profile *profile) {
  g_hash_table_unref(profile->context_set);
  g_hash_table_unref(profile->fault_ids);
  EACH_POINTER (struct context, context, profile->contexts)
    context_free(context);
  g_array_unref(profile->processes);
  g_ptr_array_unref(profile->contexts);
  g_ptr_array_unref(profile->notes);
  g_array_unref(profile->timeline);
  g_array_unref(profile->snapshots);
  g_array_unref(profile->dispatches);
  g_array_unref(profile->ranges);
  g_array_unref(profile->slices);
  g_array_unref(profile->faults);
  g_array_unref(profile->leak_links);
  for (int space = 0; space < PROF_SPACES; space++)
    g_array_unref(profile->peaks[space].buffers);
  g_free(profile);
}

struct context *profile_intern_context(struct profile *profile, const struct context *wanted) {
  struct context *context = g_hash_table_lookup(profile->context_set, wanted);
  if (context)
    return context;
  context = g_new(struct context, 1);
  *context = (struct context){.id = profile->contexts->len + 1,
                              .space = wanted->space,
                              .in_driver = wanted->in_driver,
                              .pool = wanted->pool,
                              .label = wanted->label,
                              .stack = stack_copy(&wanted->stack),
                              .stack_id = wanted->stack_id};
  g_ptr_array_add(profile->contexts, context);
  g_hash_table_add(profile->context_set, context);
  return context;
}

void profile_add_fault(struct profile *profile, const struct fault *fault) {
  size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(profile->fault_ids, fault));
  if (number) {
    g_array_index(profile->faults, struct fault, number - 1).figures.count += fault->figures.count;
    return;
  }
  struct fault copy = {fault->figures, stack_copy(&fault->stack), fault->device_location};
  copy.figures.id = profile->faults->len + 1;
  g_array_append_val(profile->faults, copy);
  g_hash_table_insert(profile->fault_ids, g_memdup2(&copy, sizeof copy),
                      GSIZE_TO_POINTER(copy.figures.id));
}

void profile_add_note(struct profile *profile, const char *text) {
  enum { MAX_NOTES = 100 };
  text = intern(text);
  if (profile->notes->len < MAX_NOTES && !g_ptr_array_find(profile->notes, text, NULL))
    g_ptr_array_add(profile->notes, (char *)text);
}

static int compare_first_words(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

// Each row is a context's id followed by counts. Sorts the rows, adds up those of the same context,
// and returns how many are left.
static size_t compact_rows(void *rows, size_t count, size_t row_bytes) {
  if (count < 2)
    return count;
  qsort(rows, count, row_bytes, compare_first_words);
  size_t width = row_bytes / sizeof(uint64_t), kept = 1;
  uint64_t *words = rows;
  for (size_t i = 1; i < count; i++) {
    uint64_t *last = words + (kept - 1) * width, *row = words + i * width;
    if (row[0] == last[0]) {
      for (size_t field = 1; field < width; field++)
        last[field] += row[field];
    } else {
      memmove(last + width, row, row_bytes);
      kept++;
    }
  }
  return kept;
}

void compact_changes(GArray *changes) {
  g_array_set_size(changes, compact_rows(changes->data, changes->len, sizeof(struct prof_live)));
}

void keep_snapshots(GArray *snapshots, bool (*is_kept)(const struct snapshot *)) {
  g_autoptr(GArray) pending = NEW_ARRAY(struct prof_live);
  struct snapshot *kept = (struct snapshot *)snapshots->data;
  size_t count = 0;
  EACH (struct snapshot, snapshot, snapshots) {
    if (!is_kept(snapshot)) {
      g_array_append_vals(pending, snapshot->changes->data, snapshot->changes->len);
      continue;
    }
    if (pending->len)
      compact_changes(g_array_append_vals(snapshot->changes, pending->data, pending->len));
    g_array_set_size(pending, 0);
    // Swap, so that the others end up last and are freed when the array shrinks.
    struct snapshot dropped = kept[count];
    kept[count++] = *snapshot;
    *snapshot = dropped;
  }
  g_array_set_size(snapshots, count);
}

void compact_buffers(struct dispatch *dispatch) {
  dispatch->buffer_count =
      compact_rows(dispatch->buffers, dispatch->buffer_count, sizeof *dispatch->buffers);
}

int compare_dispatches(const void *left, const void *right) {
  const struct dispatch *a = left, *b = right;
  if (a->launch.id != b->launch.id)
    return COMPARE(a->launch.id, b->launch.id);
  if (a->kernel != b->kernel)
    return strcmp(a->kernel->linkage, b->kernel->linkage);
  if (a->range_path != b->range_path)
    return g_strcmp0(a->range_path, b->range_path);
  // Compare the rest, but for the time and the ids, which differ between processes.
  struct prof_dispatch untimed = b->launch;
  untimed.time_ns = a->launch.time_ns;
  untimed.kernel = a->launch.kernel;
  untimed.stack = a->launch.stack;
  untimed.range = a->launch.range;
  return memcmp(&a->launch, &untimed, sizeof untimed);
}

size_t profile_count_measured(const struct profile *profile, enum prof_measured what) {
  size_t count = 0;
  EACH (struct process, process, profile->processes)
    count += (process->figures.measured & what) != 0;
  return count;
}

bool profile_sees_host_heap(const struct profile *profile) {
  EACH (struct process, process, profile->processes)
    if (!(process->figures.measured & PROF_HAS_HOST_HEAP))
      return false;
  return true;
}

bool profile_has_ended(const struct profile *profile) {
  EACH (struct process, process, profile->processes)
    if (process->figures.ending == PROF_RUNNING)
      return false;
  return true;
}

bool profile_is_complete(const struct profile *profile) {
  return profile_has_ended(profile) && !profile_count_measured(profile, PROF_LOST_RECORDS);
}

uint64_t profile_duration_ns(const struct profile *profile) {
  uint64_t longest = 0;
  EACH (struct process, process, profile->processes)
    longest = MAX(longest, process->figures.duration_ns);
  return longest;
}

bool profile_uses_space(const struct profile *profile, enum prof_space space) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space == space && space != PROF_SHARED)
      return true;
  return false;
}

enum prof_space profile_largest_space(const struct profile *profile) {
  enum prof_space largest = PROF_HOST;
  for (int space = 0; space < PROF_SPACES; space++)
    if (space != PROF_POOL && prof_is_allocated(space) &&
        profile->peaks[space].bytes > profile->peaks[largest].bytes)
      largest = space;
  return largest;
}

// On the CPU device, and with PoCL, GPU memory is resident too, so all spaces count.
uint64_t unexplained_rss_bytes(const struct process *process) {
  uint64_t rest = process->figures.peak_rss_bytes;
  for (int space = 0; space < PROF_SPACES; space++)
    rest -= space == PROF_POOL ? 0 : MIN(rest, process->figures.peak_bytes[space]);
  return rest;
}

struct short_text process_text(const struct process *process) {
  if (!process->figures.rank_plus_one)
    return short_text("pid %" PRIu64, process->figures.pid);
  g_autofree char *host = g_str_to_ascii(process->host, "C");
  return short_text("rank %" PRIu64 " on %s", process->figures.rank_plus_one - 1, host);
}

struct prof_dispatch_buffer dispatch_total(const struct profile *profile,
                                           const struct dispatch *dispatch) {
  struct prof_dispatch_buffer total = {0};
  for (size_t i = 0; i < dispatch->buffer_count; i++) {
    const struct prof_dispatch_buffer *buffer = &dispatch->buffers[i];
    enum prof_space space = profile_context(profile, buffer->context)->space;
    if (space == PROF_POOL || space == PROF_SHARED)
      continue;
    total.accesses += buffer->accesses;
    traffic_add(&total.traffic, &buffer->traffic);
    total.segments += buffer->segments;
    total.ideal_segments += buffer->ideal_segments;
    total.distinct_bytes += buffer->distinct_bytes;
    total.accesses_in_distinct += buffer->accesses_in_distinct;
  }
  return total;
}

struct prof_traffic dispatch_shared_traffic(const struct profile *profile,
                                            const struct dispatch *dispatch) {
  struct prof_traffic total = {0};
  for (size_t i = 0; i < dispatch->buffer_count; i++)
    if (profile_context(profile, dispatch->buffers[i].context)->space == PROF_SHARED)
      traffic_add(&total, &dispatch->buffers[i].traffic);
  return total;
}

const char *dispatch_state_text(const struct dispatch *dispatch) {
  static const char *const states[] = {
      [PROF_MEASURED] = "measured",           [PROF_NOT_INSTRUMENTED] = "not instrumented",
      [PROF_IN_GRAPH] = "in a graph",         [PROF_IN_OPENCL] = "OpenCL",
      [PROF_COUNTERS_LOST] = "counters lost", [PROF_OPAQUE_ACCESS] = "uses textures or assembly",
  };
  return dispatch->launch.state < G_N_ELEMENTS(states) ? states[dispatch->launch.state] : "unknown";
}

const char *dispatch_tier_text(const struct dispatch *dispatch) {
  static const char *const tiers[] = {[PROF_TIER_FORMULA] = "formula",
                                      [PROF_TIER_BLOCKS] = "blocks",
                                      [PROF_TIER_LOOKUP] = "lookup"};
  const struct prof_dispatch *launch = &dispatch->launch;
  return launch->state == PROF_MEASURED && launch->tier < G_N_ELEMENTS(tiers) ? tiers[launch->tier]
                                                                              : NULL;
}

const char *dispatch_tier_reason(const struct dispatch *dispatch) {
  static const char *const reasons[] = {
      [PROF_WHY_AFFINE] = "its guards and trip counts are affine",
      [PROF_WHY_NOT_AFFINE] = "a branch, trip count or address is not affine",
      [PROF_WHY_NO_FORMULA_HERE] = "these arguments wrap around or give too many cases",
      [PROF_WHY_LEAVES_BUFFER] = "an address may leave its buffer",
      [PROF_WHY_UNTRACED] = "a pointer does not come from an argument",
      [PROF_WHY_POOL] = "a pointer may reach several blocks of a pool or mapping",
      [PROF_WHY_BUILD] = "it is a naive or detail build, or first_tier says so",
      [PROF_WHY_COPIES] = "it has differing copies in several code objects",
  };
  uint64_t reason = dispatch->launch.tier_reason;
  if (!dispatch_tier_text(dispatch))
    return NULL;
  return reason < G_N_ELEMENTS(reasons) ? reasons[reason] : "unknown";
}

bool dispatch_bandwidth(const struct profile *profile, const struct dispatch *dispatch,
                        double *bandwidth) {
  if (dispatch->launch.state != PROF_MEASURED || !dispatch->is_timed || !dispatch->duration_ns)
    return false;
  struct prof_traffic traffic = dispatch_total(profile, dispatch).traffic;
  *bandwidth =
      ((double)traffic.bytes_read + (double)traffic.bytes_written) / (double)dispatch->duration_ns;
  return true;
}
