// `gpu-memprof leaks`: what was never freed.
#include "analysis/leaks.h"
#include "commands/command.h"
#include "commands/input.h"
#include "view/parts.h"
#include "view/selection.h"

enum { DEFAULT_LEAKS = 5, INDENT = 5 };

static gboolean libraries, reachable;

static const GOptionEntry options[] = {
    {"libraries", 0, 0, G_OPTION_ARG_NONE, &libraries,
     "Also list what drivers and system libraries lost by themselves.", NULL},
    {"reachable", 0, 0, G_OPTION_ARG_NONE, &reachable, "Also list blocks that are still reachable.",
     NULL},
    {0},
};

// Prints the total of all kinds first, because a stale pointer often keeps the last of many lost
// blocks reachable.
static void print_amounts(const struct leak *leak) {
  const struct context *context = leak->context;
  struct amount all = {0};
  for (int kind = 0; kind < PROF_LEAK_KINDS; kind++)
    amount_add(&all, leak->own.kinds[kind]);
  print(BAD, "%s%s%s", all.bytes ? exact_bytes(all.bytes).text : "", all.bytes ? " in " : "",
        counted(all.blocks, context_noun(context)).text);
  const char *separator = ":";
  for (int kind = 0; kind < PROF_LEAK_KINDS; kind++) {
    uint64_t blocks = leak->own.kinds[kind].blocks;
    if (blocks == all.blocks)
      print(PLAIN, " %s", leak_kind_names[kind]);
    else if (blocks)
      print(PLAIN, "%s %s %s", separator, grouped(blocks).text, leak_kind_names[kind]);
    if (blocks)
      separator = ",";
  }
  print(PLAIN, " (%s%s)\n", space_text(context).text,
        context->in_driver ? ", inside the driver" : "");
}

static void print_leak(const struct profile *profile, const struct leak *leak, size_t number) {
  const struct context *context = leak->context;
  print(BOLD, "\n%3zu. ", number);
  print_amounts(leak);
  if (leak->in_driver.blocks)
    print(PLAIN, "%*sthe driver holds %s in %s for this call\n", INDENT, "",
          exact_bytes(leak->in_driver.bytes).text, counted(leak->in_driver.blocks, "block").text);
  print_stack_count(leak->stacks, INDENT);
  print_spread(profile, context,
               lost_bytes(context) ? PROF_SPREAD_LOST_BYTES : PROF_SPREAD_LOST_BLOCKS, INDENT);
  print_context_stack(context, INDENT);
}

static void list_leaks(const struct profile *profile) {
  g_autoptr(GArray) leaks = find_leaks(profile, reachable ? PROF_REACHABLE : PROF_POSSIBLY);
  size_t count = 0, folded = 0, limit = row_limit(DEFAULT_LEAKS);
  uint64_t folded_bytes = 0;
  EACH (struct leak, leak, leaks) {
    if (!is_selected(leak->context))
      continue;
    if (leak->in_user_code || libraries) {
      count++;
      if (count <= limit)
        print_leak(profile, leak, count);
      continue;
    }
    folded++;
    for (int kind = 0; kind < (reachable ? PROF_LEAK_KINDS : PROF_REACHABLE); kind++)
      folded_bytes += leak->own.kinds[kind].bytes;
  }
  if (leak_scan_gap(profile))
    print(BAD, "\nLeaks may be missing: %s.\n", leak_scan_gap(profile));
  else if (!count)
    print(GOOD, "\nNothing that your code allocated was lost.\n");
  if (count > limit || folded)
    print(PLAIN, "\n");
  print_omitted(count, limit, "stack");
  if (folded)
    print(DIM, "  %s from %s in drivers and system libraries (--libraries lists them)\n",
          human_bytes(folded_bytes).text, counted(folded, "stack").text);
}

static void print_summary(const struct profile *profile) {
  struct leak_totals totals = {0};
  g_autoptr(GPtrArray) contexts = selected_contexts(profile);
  EACH_POINTER (struct context, context, contexts)
    leak_totals_add(&totals, context);
  print(BOLD, "\nLeak summary%s\n", has_filter() ? " of what matches" : "");
  for (int kind = 0; kind < LEAK_KINDS; kind++)
    print(PLAIN, "  %15s: %s bytes in %s blocks\n", leak_kind_names[kind],
          grouped(totals.kinds[kind].bytes).text, grouped(totals.kinds[kind].blocks).text);
  size_t unscanned = count_unscanned(profile);
  if (unscanned)
    print(BAD, "  This leaves out %s with no leak scan.\n", counted(unscanned, "process").text);
}

static void print_double_frees(const struct profile *profile) {
  EACH (struct fault, fault, profile->faults) {
    const struct context *context = profile_context(profile, fault->figures.context);
    if (fault->figures.kind != PROF_DOUBLE_FREE || !is_selected(context))
      continue;
    print(BAD, "\nDouble free, %s, at\n", counted(fault->figures.count, "time").text);
    print_stack(&fault->stack, INDENT);
    print(PLAIN, "  of a %s from\n", context_noun(context));
    print_context_stack(context, INDENT);
  }
}

static int run_leaks(char **paths) {
  struct profile *profile = load_profiles(paths);
  print_heading(profile);
  print_double_frees(profile);
  if (has_leak_scan(profile)) {
    list_leaks(profile);
    print_summary(profile);
  } else {
    print(PLAIN, "\nNo leak scan: %s.\n", no_scan_reason(profile));
    print(PLAIN, "Try `gpu-memprof growth`, or `gpu-memprof report --sort live`.\n");
  }
  profile_free(profile);
  return 0;
}

const struct command leaks_command = {
    .name = "leaks",
    .operands = "PROFILE...",
    .summary = "What was never freed?",
    .details = "Lists the host blocks, device buffers and OpenCL objects that nothing pointed to "
               "at exit, your own first, and sums them up as Memcheck does. What a driver "
               "allocated is folded into the call that caused it. Double frees are listed too.",
    .options = options,
    .examples = {{"app.prof", "The worst leaks, and the summary"},
                 {"--suppressions known.supp app.prof", "Without those you know of"},
                 {"app.rank*.prof", "Which rank leaks, at which line"}},
    .run = run_leaks,
};
