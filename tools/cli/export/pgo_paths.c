// Chooses the calls that tell cold contexts from the others. Each costs the hinted program a few
// instructions, so it takes only those where stacks part.
#include "export/pgo.h"

#include "abi/call_paths.h"

static struct context_path *path_at(const GArray *paths, size_t index) {
  return &g_array_index(paths, struct context_path, index);
}

static struct listed_call *call_at(const struct context_path *path, size_t index) {
  return &g_array_index(path->calls, struct listed_call, index);
}

// A set of struct listed_call, each of which is a copy.
static GHashTable *new_call_set(void) {
  return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void add_call(GHashTable *set, const struct listed_call *call) {
  if (!g_hash_table_contains(set, call))
    g_hash_table_add(set, g_memdup2(call, sizeof *call));
}

// For each of the sorted paths, the most calls that it has in common with one that is cold if it is
// not, or the other way round.
static size_t *calls_shared_with_opposites(const GArray *paths) {
  size_t *shared = g_new0(size_t, paths->len), behind = 0, ahead = 0;
  for (size_t i = 1; i < paths->len; i++) {
    const struct context_path *path = path_at(paths, i), *before = path - 1;
    size_t common = common_calls(path, before);
    behind = path->is_chosen == before->is_chosen ? MIN(behind, common) : common;
    shared[i] = behind;
  }
  for (size_t i = paths->len; i > 1; i--) {
    const struct context_path *path = path_at(paths, i - 2), *after = path + 1;
    size_t common = common_calls(path, after);
    ahead = path->is_chosen == after->is_chosen ? MIN(ahead, common) : common;
    shared[i - 2] = MAX(shared[i - 2], ahead);
  }
  return shared;
}

// Two neighbours part at a call of each. That matters if cold and other paths both come that far.
static void add_partings(const GArray *paths, GHashTable *telling) {
  g_autofree size_t *shared = calls_shared_with_opposites(paths);
  for (size_t i = 1; i < paths->len; i++) {
    size_t common = common_calls(path_at(paths, i - 1), path_at(paths, i));
    for (size_t side = i - 1; common && side <= i; side++)
      if (common <= shared[side] && common < path_at(paths, side)->calls->len)
        add_call(telling, call_at(path_at(paths, side), common));
  }
}

// A cold path reaches at least the user's own code, so that it says nothing of a template's other
// uses, and so that the link can tell whether that code was compiled with the hints.
static size_t own_call_index(const struct context_path *path) {
  for (size_t i = 0; i < path->calls->len; i++)
    if (!call_at(path, i)->frame->in_library)
      return i;
  return 0;
}

static bool passes_any(const struct context_path *path, GHashTable *calls) {
  EACH (struct listed_call, call, path->calls)
    if (g_hash_table_contains(calls, call))
      return true;
  return false;
}

static void find_calls(const GArray *paths, GHashTable *telling, GHashTable *between) {
  g_autoptr(GHashTable) cold_ends = new_call_set();
  EACH (struct context_path, path, paths) {
    if (path->is_chosen) {
      add_call(cold_ends, call_at(path, 0));
      add_call(telling, call_at(path, own_call_index(path)));
    }
  }
  add_partings(paths, telling);
  EACH (struct context_path, path, paths) {
    // A library may call back from inside a cold call, and what is allocated there is not cold.
    bool is_near_cold = passes_any(path, cold_ends);
    if (is_near_cold || comes_from_new(path->context))
      add_call(telling, call_at(path, 0));
    for (size_t i = 1; is_near_cold && i < path->calls->len; i++)
      add_call(between, call_at(path, i));
  }
}

static void keep_calls(struct context_path *path, GHashTable *kept) {
  size_t count = 0;
  EACH (struct listed_call, call, path->calls)
    if (g_hash_table_contains(kept, call))
      *call_at(path, count++) = *call;
  g_array_set_size(path->calls, count);
}

static void write_cold_paths(const GArray *paths, FILE *out) {
  g_autofree size_t *shared = calls_shared_with_opposites(paths);
  for (size_t i = 0; i < paths->len; i++) {
    const struct context_path *path = path_at(paths, i);
    if (!path->is_chosen)
      continue;
    g_autofree char *site = context_text(path->context, 2);
    uint64_t bytes = path->context->totals.mib.size.total;
    size_t count = MAX(shared[i], own_call_index(path)) + 1;
    if (count <= path->calls->len)
      write_path_line(out, "cold", bytes, call_at(path, 0), count, site);
    else
      write_path_line(out, "lost", bytes, NULL, 0, site);
  }
}

static int compare_keys(const void *a, const void *b) {
  return COMPARE(((const struct listed_call *)a)->key, ((const struct listed_call *)b)->key);
}

static void write_call_set(const char *kind, GHashTable *set, FILE *out) {
  g_autoptr(GList) calls = g_list_sort(g_hash_table_get_keys(set), compare_keys);
  for (const GList *link = calls; link; link = link->next)
    write_path_line(out, kind, 0, link->data, 1, "");
}

void write_hint_paths(GArray *paths, FILE *out) {
  g_autoptr(GHashTable) telling = new_call_set(), between = new_call_set();
  sort_context_paths(paths);
  find_calls(paths, telling, between);
  EACH (struct context_path, path, paths)
    keep_calls(path, telling);
  sort_context_paths(paths);
  fputs(ABI_HINT_PATHS_START, out);
  write_cold_paths(paths, out);
  write_call_set("other", telling, out);
  write_call_set("via", between, out);
}
