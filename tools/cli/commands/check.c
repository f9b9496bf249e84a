// `gpu-memprof check`: compares a profile with a budget, for CI.
#include "budget/budget.h"
#include "commands/command.h"
#include "commands/input.h"
#include "support/lines.h"
#include "view/parts.h"
#include "view/selection.h"

static char **budget_files, **limit_words;
static gboolean allow_incomplete;

static const GOptionEntry options[] = {
    {"budget", 'b', 0, G_OPTION_ARG_FILENAME_ARRAY, &budget_files,
     "Read limits from FILE, one KEY <= AMOUNT to a line.", "FILE"},
    {"limit", 'l', 0, G_OPTION_ARG_FILENAME_ARRAY, &limit_words, "One limit. May be repeated.",
     "KEY=AMOUNT"},
    {"allow-incomplete", 0, 0, G_OPTION_ARG_NONE, &allow_incomplete,
     "Do not fail because a process was killed or is still running.", NULL},
    {0},
};

static GArray *load_limits(void) {
  static char *default_limits[] = {"leaked-blocks=0", "errors=0", NULL};
  GArray *limits = NEW_ARRAY(struct limit);
  g_autoptr(GError) error = NULL;
  for (char **path = budget_files; path && *path; path++) {
    g_auto(GStrv) lines = read_lines(*path, &error);
    if (!lines || !budget_parse(limits, *path, lines, &error))
      fail("%s", error->message);
  }
  char **words = budget_files || limit_words ? limit_words : default_limits;
  for (char **word = words; word && *word; word++)
    if (!budget_parse_line(limits, "--limit", *word, &error))
      fail("%s", error->message);
  return limits;
}

static struct short_text value_text(const struct limit *limit, uint64_t value) {
  return limit->key->in_bytes ? exact_bytes(value) : grouped(value);
}

static bool check_limit(const struct profile *profile, const struct limit *limit) {
  struct figure figure = limit_figure(profile, limit);
  bool kept = !figure.missing && figure.value <= limit->most;
  print(kept ? GOOD : BAD, "%-4s", kept ? "ok" : "FAIL");
  if (figure.missing) {
    print(PLAIN, "  %s was not measured: %s\n", limit_name(limit).text, figure.missing);
    return false;
  }
  print(PLAIN, "  %s is %s; the limit is %s\n", limit_name(limit).text,
        value_text(limit, figure.value).text, value_text(limit, limit->most).text);
  if (!kept && figure.largest_context) {
    g_autofree char *site = context_text(figure.largest_context, figure.has_many_calls ? 0 : 1);
    print(PLAIN, "      most of all at ");
    print(LOCATION, "%s\n", site);
    if (wants_full_stacks())
      print_stack(&figure.largest_context->stack, 8);
  }
  if (!kept && figure.process && profile->processes->len > 1)
    print(PLAIN, "      in %s\n", process_text(figure.process).text);
  return kept;
}

static int run_check(char **paths) {
  g_autoptr(GArray) limits = load_limits();
  struct profile *profile = load_selection(paths);
  if (has_filter() && !profile->contexts->len)
    fail("no allocation matches, so there is nothing to check; change --space or --match");
  print_heading(profile);
  bool kept = allow_incomplete || profile_has_ended(profile);
  if (!kept) {
    print(BAD, "FAIL");
    print(PLAIN, "  the profile is incomplete; pass --allow-incomplete to check what there is\n");
  }
  EACH (struct limit, limit, limits)
    kept &= check_limit(profile, limit);
  profile_free(profile);
  return kept ? 0 : EXIT_CHECK_FAILED;
}

static const char *part_placeholder(const struct budget_key *key) {
  if (!key->part_name)
    return "";
  return key->part_name(0) == space_names[PROF_HOST] ? "[.SPACE]" : "[.KIND]";
}

static char *list_keys(void) {
  GString *list = g_string_new(NULL);
  for (size_t i = 0; i < budget_key_count; i++) {
    const struct budget_key *key = &budget_keys[i];
    g_string_append_printf(list, "%s%s\t%s\n", key->name, part_placeholder(key), key->meaning);
  }
  return g_string_free(list, false);
}

const struct command check_command = {
    .name = "check",
    .operands = "PROFILE...",
    .summary = "Is the budget kept? For CI",
    .details = "Exits with 1 if a figure is over its limit or was not measured. With no limits, it "
               "checks leaked-blocks=0 and errors=0. K, M, G and KiB, MiB, GiB are powers of 1024; "
               "KB, MB, GB are powers of 1000. The keys are:",
    .options = options,
    .more_details = list_keys,
    .examples = {{"app.prof", "No leaks and no bad frees or accesses"},
                 {"-l peak.device=2GiB -l growth=0 app.prof", "It fits the card and stays flat"},
                 {"--budget memory.budget app.rank*.prof", "Limits kept with the sources"}},
    .run = run_check,
};
