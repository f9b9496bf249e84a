// `gpu-memprof export`: writes a profile in another tool's format.
#include "export/export.h"
#include "commands/command.h"
#include "commands/input.h"
#include "support/output.h"

#include <unistd.h>

static char *format, *output;

static const GOptionEntry options[] = {
    {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format, "One of the formats above.", "FORMAT"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write to FILE, not to standard output.",
     "FILE"},
    {0},
};

static void add_format_options(GArray *entries) {
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    append_options(entries, (*exporter)->options);
}

static char *list_formats(void) {
  GString *list = g_string_new(NULL);
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    g_string_append_printf(list, "%s\t%s\n", (*exporter)->name, (*exporter)->description);
  return g_string_free(list, false);
}

static const struct exporter *chosen_exporter(void) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    g_ptr_array_add(names, (char *)(*exporter)->name);
  return exporters[choose("--format", format, (const char *const *)names->pdata, names->len)];
}

static int run_export(char **paths) {
  const struct exporter *exporter = chosen_exporter();
  if (exporter->is_binary && !output && isatty(STDOUT_FILENO))
    fail("the %s format is binary and would garble the terminal; pass -o FILE", exporter->name);
  protect_inputs(output, paths);
  struct profile *profile =
      exporter->needs_all_contexts ? load_profiles(paths) : load_selection(paths);
  FILE *out = output_open(output);
  exporter->write(profile, out);
  output_close(out);
  profile_free(profile);
  return 0;
}

const struct command export_command = {
    .name = "export",
    .operands = "--format FORMAT PROFILE...",
    .summary = "Write a web page, JSON, or another tool's format",
    .details = "Writes the profile in one of these formats:",
    .options = options,
    .add_options = add_format_options,
    .more_details = list_formats,
    .examples = {{"--format html -o app.html app.prof", "One page to open in a browser"},
                 {"--format json app.prof | jq .peaks", "Figures for a script"},
                 {"--format massif -o massif.out app.prof", "Input for ms_print"}},
    .run = run_export,
};
