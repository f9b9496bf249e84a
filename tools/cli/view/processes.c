// Says how figures vary among MPI ranks and other processes.
#include "view/parts.h"

#include "analysis/summary.h"

void print_spread(const struct profile *profile, const struct context *context,
                  enum prof_spread_kind kind, int indent) {
  size_t count = profile->processes->len;
  struct prof_spread spread = context_spread(profile, context, kind);
  if (count == 1 || !spread.max)
    return;
  struct short_text (*text)(double) = kind == PROF_SPREAD_LOST_BLOCKS ? grouped_real : human_bytes;
  if (spread.min == spread.max) {
    print(DIM, "%*s%s in each of %zu processes\n", indent, "", text(spread.max).text, count);
    return;
  }
  print(BOLD, "%*smost in %s", indent, "",
        process_text(profile_process(profile, spread.max_member)).text);
  print(PLAIN, ": %s; least of %zu processes: %s\n", text(spread.max).text, count,
        text(spread.min).text);
}

static uint64_t figure_of(const struct process *process, size_t offset) {
  return *(const uint64_t *)((const char *)&process->figures + offset);
}

// `offset` is that of a field of struct prof_member. The outlier is the furthest from the mean.
static void add_row(struct table *table, const GPtrArray *peers, const char *name, size_t offset,
                    struct short_text (*text)(double)) {
  const struct process *least = peers->pdata[0], *most = least;
  double mean = 0;
  EACH_POINTER (struct process, process, peers) {
    mean += (double)figure_of(process, offset) / peers->len;
    if (figure_of(process, offset) < figure_of(least, offset))
      least = process;
    if (figure_of(process, offset) > figure_of(most, offset))
      most = process;
  }
  double min = figure_of(least, offset), max = figure_of(most, offset);
  if (max == 0)
    return;
  table_cell(table, "%s", name);
  table_text(table, text(min));
  table_text(table, text(mean));
  table_text(table, text(max));
  bool is_high = max - mean >= mean - min;
  if (max - min <= 0.05 * max)
    table_cell(table, "%s", "");
  else
    table_cell(table, "%s (%s)", process_text(is_high ? most : least).text,
               is_high ? "max" : "min");
}

void print_processes(const struct profile *profile) {
  // If there are ranks, leave out the other processes, such as the launcher.
  bool has_ranks = false;
  EACH (struct process, process, profile->processes)
    has_ranks |= process->figures.rank_plus_one != 0;
  g_autoptr(GPtrArray) peers = g_ptr_array_new();
  EACH (struct process, process, profile->processes)
    if (process->figures.rank_plus_one || !has_ranks)
      g_ptr_array_add(peers, process);
  if (peers->len < 2)
    return;
  print(BOLD, "\nFor each %s\n", has_ranks ? "rank" : "process");
  struct table *table = table_new("|>min|>mean|>max|outlier");
  for (int space = 0; space < PROF_SPACES; space++)
    add_row(table, peers, short_text("%s peak", space_names[space]).text,
            offsetof(struct prof_member, peak_bytes) + space * sizeof(uint64_t), human_bytes);
  add_row(table, peers, "RSS", offsetof(struct prof_member, peak_rss_bytes), human_bytes);
  add_row(table, peers, "allocations", offsetof(struct prof_member, allocs), grouped_real);
  add_row(table, peers, "lost", offsetof(struct prof_member, lost_bytes), human_bytes);
  table_print(table);
}
