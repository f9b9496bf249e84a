// `gpu-memprof growth`: which call sites hold more with each iteration.
#include "analysis/growth.h"
#include "commands/command.h"
#include "commands/input.h"
#include "view/parts.h"
#include "view/selection.h"

enum { USUAL_STACKS = 5, INDENT = 5 };

static void say_rate(const struct prof_growth *rate, const char *noun, enum prof_growth_unit unit) {
  say(BAD, "%s bytes", grouped_real(rate->bytes).text);
  if (rate->bytes >= 1024)
    say(PLAIN, " (%s)", human_bytes(rate->bytes).text);
  say(PLAIN, " in %s per %s", counted_real(rate->blocks, noun).text, growth_unit_text(unit));
}

static void say_growing(const struct profile *profile, const struct context *context,
                        enum prof_growth_unit unit, size_t number) {
  say(BOLD, "\n%3zu. ", number);
  say_rate(&context->summary.growth[unit], context_noun(context), unit);
  say(PLAIN, " (%s%s), up to %s\n", space_text(context).text,
      context->in_driver ? ", inside the driver" : "",
      human_bytes(context->totals.peak_bytes).text);
  say_spread(profile, context, PROF_SPREAD_GROWTH_BYTES, INDENT);
  say_stack(&context->stack, INDENT);
}

static void say_total(const GPtrArray *contexts, enum prof_growth_unit unit) {
  struct prof_growth total = {0};
  const char *noun = context_noun(contexts->pdata[0]);
  EACH_POINTER (struct context, context, contexts) {
    total.bytes += context->summary.growth[unit].bytes;
    total.blocks += context->summary.growth[unit].blocks;
    noun = g_str_equal(noun, context_noun(context)) ? noun : "block";
  }
  say(BOLD, "\nMemory grows by ");
  say_rate(&total, noun, unit);
  say(PLAIN, ", from %s\n", counted(contexts->len, "stack").text);
}

static void say_followers(const struct growth *growth) {
  for (size_t i = growth->leading; i < growth->contexts->len; i++) {
    const struct context *context = growth->contexts->pdata[i];
    if (!is_selected(context))
      continue;
    g_autofree char *site = context_text(context);
    if (i == growth->leading)
      say(DIM, "\nThe same bytes, as the pool takes them:\n");
    say(DIM, "  %s per %s of %s memory for pool %s, at %s\n",
        human_bytes(context->summary.growth[growth->unit].bytes).text,
        growth_unit_text(growth->unit), space_names[context->space], context->backs_pool, site);
  }
}

static void say_growth(const struct profile *profile, const struct growth *growth) {
  g_autoptr(GPtrArray) contexts = g_ptr_array_new();
  for (size_t i = 0; i < growth->leading; i++)
    if (is_selected(growth->contexts->pdata[i]))
      g_ptr_array_add(contexts, growth->contexts->pdata[i]);
  if (contexts->len)
    say_total(contexts, growth->unit);
  else if (!has_filter() || growth->leading == growth->contexts->len)
    say(GOOD, "\nNothing grows steadily.\n");
  size_t limit = row_limit(USUAL_STACKS);
  for (size_t i = 0; i < MIN(contexts->len, limit); i++)
    say_growing(profile, contexts->pdata[i], growth->unit, i + 1);
  say_rest(contexts->len, limit, "stack");
  say_followers(growth);
  if (growth->unit == PROF_PER_SECOND)
    say(DIM, "\nFor figures per iteration, call gpu_memprof_mark at the end of each.\n");
}

static int run_growth(char **paths) {
  struct profile *profile = load_profiles(paths);
  struct growth growth = find_growth(profile);
  say_heading(profile);
  if (growth.measured)
    say_growth(profile, &growth);
  else
    say(PLAIN,
        "\nToo short to tell: run for a second or more, or call gpu_memprof_mark after each of "
        "at least %d iterations.\n",
        MIN_GROWTH_MARKS);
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
               "gpu_memprof_mark, and otherwise per second. The program may still be running.",
    .shared_options = {selection_options, stack_options},
    .examples = {{"app.prof", "What is eating the memory"},
                 {"--space device app.prof", "On the GPU only"}},
    .run = run_growth,
};
