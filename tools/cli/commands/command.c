// The table of commands.
#include "commands/command.h"

#include "commands/input.h"
#include "source_lookup/sources.h"
#include "view/selection.h"

extern const struct command run_command, report_command, leaks_command, growth_command,
    live_command, dispatches_command, lines_command, fields_command, advise_command, diff_command,
    check_command, merge_command, export_command;

const struct command *const commands[] = {
    &run_command,    &report_command,
    &leaks_command,  &growth_command,
    &live_command,   &dispatches_command,
    &lines_command,  &fields_command,
    &advise_command, &diff_command,
    &check_command,  &merge_command,
    &export_command, NULL,
};

void append_options(GArray *entries, const GOptionEntry *options) {
  for (; options && options->long_name; options++)
    g_array_append_val(entries, *options);
}

GArray *command_options(const struct command *command) {
  GArray *entries = g_array_new(true, true, sizeof(GOptionEntry));
  append_options(entries, command->options);
  if (command->add_options)
    command->add_options(entries);
  if (!command->runs_a_program) {
    append_options(entries, selection_options);
    append_options(entries, input_options);
    append_options(entries, source_options);
    append_options(entries, finding_options);
  }
  return entries;
}
