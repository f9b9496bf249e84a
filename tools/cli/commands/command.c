// The table of commands.
#include "commands/command.h"

#include "commands/input.h"

extern const struct command export_command;

const struct command *const commands[] = {
    &export_command,
    NULL,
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
  if (!command->runs_a_program)
    append_options(entries, input_options);
  return entries;
}

size_t choose(const char *option, const char *word, const char *const *choices, size_t count) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (size_t i = 0; i < count; i++) {
    if (word && g_ascii_strcasecmp(word, choices[i]) == 0)
      return i;
    g_string_append_printf(list, "%s%s", i ? ", " : "", choices[i]);
  }
  if (!word)
    fail("%s is needed; choose one of %s", option, list->str);
  fail("%s does not take '%s'; choose one of %s", option, word, list->str);
}
