// `gpu-memprof growth`: which call sites hold more with each iteration.
#include "analysis/growth.h"
#include "commands/command.h"
#include "commands/input.h"
#include "view/parts.h"
#include "view/selection.h"

#include <math.h>

enum { DEFAULT_STACKS = 5, DEFAULT_STACKS_OF_LATER_SPACES = 2, INDENT = 5 };

static void print_rate(const struct prof_growth *rate, const char *noun, const char *per) {
  struct short_text bytes = rate->bytes < 1024 ? counted_real(rate->bytes, "byte")
                                               : exact_bytes(MIN(round(rate->bytes), 0x1p63));
  print(BAD, "%s", growth_text(rate, bytes, noun, per).text);
}

static void print_growing(const struct profile *profile, const struct site *call,
                          enum prof_growth_unit unit, size_t number) {
  const struct context *context = &call->sum;
  print(BOLD, "\n%3zu. ", number);
  const char *per;
  const struct prof_growth *rate = shown_rate(context, unit, &per);
  print_rate(rate, context_noun(context), per);
  print(PLAIN, " (%s%s)", space_text(context).text,
        context->in_driver ? ", inside the driver" : "");
  if (context->totals.peak_bytes)
    print(PLAIN, ", up to %s", human_bytes(context->totals.peak_bytes).text);
  print(PLAIN, "\n");
  print_stack_count(call->members->len, INDENT);
  print_spread(profile, call->members->pdata[0], PROF_SPREAD_GROWTH_BYTES, INDENT);
  print_context_stack(context, INDENT);
}

static void print_space(const struct profile *profile, const struct growth *growth,
                        enum prof_space space, size_t *shown) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  struct prof_growth total = {0};
  g_autoptr(GPtrArray) calls = growing_calls(growth);
  EACH_POINTER (struct context, context, calls) {
    if (context->space != space || !is_selected(context))
      continue;
    g_ptr_array_add(contexts, context);
    total.bytes += context->summary.growth[growth->unit].bytes;
    total.blocks += context->summary.growth[growth->unit].blocks;
  }
  if (!contexts->len)
    return;
  print(BOLD, "\nGrowth in %s memory: ", space_names[space]);
  print_rate(&total, space_noun(space), growth_unit_text(growth->unit));
  print(PLAIN, "\n");
  size_t limit = row_limit(*shown ? DEFAULT_STACKS_OF_LATER_SPACES : DEFAULT_STACKS);
  for (size_t i = 0; i < MIN(contexts->len, limit); i++) {
    *shown += 1;
    print_growing(profile, contexts->pdata[i], growth->unit, *shown);
  }
  print_omitted(contexts->len, limit, "stack");
}

static void print_pool_backing(const struct growth *growth) {
  for (size_t i = growth->leading; i < growth->contexts->len; i++) {
    const struct context *context = growth->contexts->pdata[i];
    if (!is_selected(context))
      continue;
    g_autofree char *site = context_text(context, 1);
    if (i == growth->leading)
      print(DIM, "\nThe same bytes, as the pool takes them:\n");
    print(DIM, "  %s per %s of %s memory for pool %s, at %s\n",
          human_bytes(context->summary.growth[growth->unit].bytes).text,
          growth_unit_text(growth->unit), space_names[context->space], context->backs_pool, site);
  }
}

static void print_growth(const struct profile *profile, const struct growth *growth) {
  size_t shown = 0;
  for (int i = 0; i < PROF_SPACES; i++)
    print_space(profile, growth, growth->spaces[i], &shown);
  if (!shown && growth->leading == growth->contexts->len)
    print(GOOD, "\nNothing grows steadily.\n");
  print_pool_backing(growth);
  if (growth->unit == PROF_PER_SECOND)
    print(DIM, "\nFor figures per iteration, call gpu_memprof_mark at the end of each.\n");
}

static int run_growth(char **paths) {
  struct profile *profile = load_profiles(paths);
  struct growth growth = find_growth(profile);
  print_heading(profile);
  if (growth.measured)
    print_growth(profile, &growth);
  else
    print(PLAIN,
          "\nToo short to tell: it takes %d allocations or launches, or a call of gpu_memprof_mark "
          "after each of %d iterations.\n",
          MIN_GROWTH_EVENTS, MIN_GROWTH_MARKS);
  growth_clear(&growth);
  profile_free(profile);
  return 0;
}

const struct command growth_command = {
    .name = "growth",
    .operands = "PROFILE...",
    .summary = "Which call site grows with each iteration, by how much?",
    .details = "Lists the call stacks whose live memory keeps rising to the end of the run; "
               "warm-up does not count. Figures are per iteration if the program calls "
               "gpu_memprof_mark, and otherwise per launch or allocation. The program may still be "
               "running.",
    .examples = {{"app.prof", "What is eating the memory"},
                 {"--space device app.prof", "On the GPU only"}},
    .run = run_growth,
};
