// `gpu-memprof live`: the buffers that were live at a mark or at a peak.
#include "analysis/live.h"
#include "commands/command.h"
#include "commands/input.h"
#include "source_lookup/sources.h"
#include "view/parts.h"
#include "view/selection.h"

enum { DEFAULT_BUFFERS = 30, DEFAULT_STACKS = 8 };

static char *mark;

static const GOptionEntry options[] = {
    {"mark", 'm', 0, G_OPTION_ARG_FILENAME, &mark,
     "At a mark: its number from 1, `last`, or the first with this label.", "MARK"},
    {0},
};

static const struct snapshot *find_mark(const struct profile *profile) {
  guint64 number = 0;
  g_ascii_string_to_unsigned(mark, 10, 1, UINT64_MAX, &number, NULL);
  const struct snapshot *last = NULL, *labelled = NULL;
  EACH (struct snapshot, snapshot, profile->snapshots) {
    if (!snapshot->mark)
      continue;
    if (snapshot->mark == number)
      return snapshot;
    if (!labelled && g_str_equal(snapshot->label, mark))
      labelled = snapshot;
    last = snapshot;
  }
  if (!last)
    fail("the profile has no marks; call gpu_memprof_mark, or leave out --mark to see the peak");
  if (!labelled && !g_str_equal(mark, "last"))
    fail("there is no mark '%s'; give a number from 1 to %" PRIu64 ", or a label such as '%s'",
         mark, last->mark, last->label);
  return labelled ? labelled : last;
}

static void print_amount(const char *name, struct amount amount, const char *noun,
                         const char *end) {
  print(PLAIN, "  %-9s %s in %s%s\n", name, exact_bytes(amount.bytes).text,
        counted(amount.blocks, noun).text, end);
}

static void print_totals(const struct profile *profile, const struct live_memory *memory) {
  struct amount spaces[PROF_SPACES] = {0};
  EACH_POINTER (struct context, context, profile->contexts)
    amount_add(&spaces[context->space], memory->live[context->id]);
  for (int space = 0; space < PROF_SPACES; space++)
    if (spaces[space].blocks && space != PROF_POOL)
      print_amount(space_names[space], spaces[space], space_noun(space), "");
  g_autoptr(GArray) pools = pools_at(profile, memory);
  EACH (struct pool_use, pool, pools) {
    print(BOLD, "\nPool %s\n", pool->name);
    if (pool->reserved.blocks)
      print_amount("reserved", pool->reserved, "buffer", "");
    print_amount(
        "in use", pool->in_use, "buffer",
        pool->reserved.bytes
            ? short_text(", %s", percent(pool->in_use.bytes, pool->reserved.bytes).text).text
            : "");
  }
}

static void add_buffer(struct table *table, const struct prof_buffer *buffer,
                       const struct context *owner, const struct context *user, const char *state) {
  table_cell(table, "0x%012" PRIx64, buffer->address);
  table_text(table, grouped(buffer->bytes));
  table_text(table, space_text(owner));
  table_cell(table, "%s", state);
  table_site(table, user, 1);
}

// A buffer that a pool handed out whole is one row, with the call site that took it from the pool.
static void list_buffers(const struct profile *profile, const struct live_memory *memory) {
  g_autoptr(GHashTable) children = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) folded = g_hash_table_new(NULL, NULL);
  EACH (struct prof_buffer, buffer, memory->buffers)
    if (buffer->parent)
      g_hash_table_insert(children, GSIZE_TO_POINTER(buffer->parent), buffer);
  struct table *table = table_new("address|>bytes|space|state|@call site");
  size_t count = 0, limit = row_limit(DEFAULT_BUFFERS);
  EACH (struct prof_buffer, buffer, memory->buffers) {
    const struct context *owner = profile_context(profile, buffer->context), *user = owner;
    struct prof_buffer *child = g_hash_table_lookup(children, GSIZE_TO_POINTER(buffer->serial));
    const char *state = "in use";
    if (child && child->bytes == buffer->bytes) {
      g_hash_table_add(folded, child);
      user = profile_context(profile, child->context);
    } else if (child) {
      state = "carved up";
    } else if (owner->backs_pool) {
      state = "cached";
    }
    if (g_hash_table_contains(folded, buffer) || !(is_selected(owner) || is_selected(user)))
      continue;
    count++;
    if (count <= limit)
      add_buffer(table, buffer, owner, user, state);
  }
  if (count)
    print(BOLD, "\nBuffers, in order of allocation\n");
  table_print(table);
  print_omitted(count, limit, "buffer");
}

static int compare_live(const void *left, const void *right, void *live) {
  struct amount a = ((struct amount *)live)[(*(struct context *const *)left)->id];
  struct amount b = ((struct amount *)live)[(*(struct context *const *)right)->id];
  return a.bytes != b.bytes ? COMPARE(b.bytes, a.bytes) : COMPARE(b.blocks, a.blocks);
}

static void list_stacks(const struct profile *profile, const struct live_memory *memory) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, profile->contexts)
    if (memory->live[context->id].blocks && is_selected(context))
      g_ptr_array_add(contexts, context);
  g_ptr_array_sort_with_data(contexts, compare_live, memory->live);
  struct table *table = table_new(">|>||@");
  size_t limit = row_limit(DEFAULT_STACKS);
  for (size_t i = 0; i < MIN(contexts->len, limit); i++) {
    const struct context *context = contexts->pdata[i];
    table_text(table, human_bytes(memory->live[context->id].bytes));
    table_text(table, counted(memory->live[context->id].blocks, context_noun(context)));
    table_text(table, space_text(context));
    table_site(table, context, 2);
  }
  print(BOLD, "\n%s\n", contexts->len ? "By call stack" : "Nothing was live.");
  table_print(table);
  print_omitted(contexts->len, limit, "stack");
}

static int run_live(char **paths) {
  struct profile *profile = load_profiles(paths);
  name_variables(profile);
  const struct snapshot *snapshot = mark ? find_mark(profile) : NULL;
  enum prof_space space =
      selected_space() < PROF_SPACES ? selected_space() : profile_largest_space(profile);
  struct live_memory memory =
      snapshot ? live_memory_at_snapshot(profile, snapshot) : live_memory_at_peak(profile, space);
  print_heading(profile);
  if (snapshot)
    print(BOLD, "\nLive at mark %" PRIu64 " \"%s\", at %s\n", snapshot->mark, snapshot->label,
          human_duration(snapshot->time_ns).text);
  else
    print(BOLD, "\nLive at the %s peak, at %s\n", space_names[space],
          human_duration(profile->peaks[space].time_ns).text);
  print_totals(profile, &memory);
  list_buffers(profile, &memory);
  list_stacks(profile, &memory);
  if (profile->processes->len > 1)
    print(DIM, "\nAddresses belong to one process: pass a single profile to list its buffers.\n");
  live_memory_clear(&memory);
  profile_free(profile);
  return 0;
}

const struct command live_command = {
    .name = "live",
    .operands = "PROFILE...",
    .summary = "Which buffers were live at a mark or at the peak?",
    .details = "Lists the device and pool buffers that were live at one moment, with each pool's "
               "bytes in use against those reserved. Host blocks are summed by call stack. Without "
               "--mark the moment is the peak of --space, or of the largest space.",
    .options = options,
    .examples = {{"app.prof", "At the peak"},
                 {"--mark 1 app.prof", "After the first iteration"},
                 {"--mark last --space device --top 0 app.prof", "Every device buffer at the end"}},
    .run = run_live,
};
