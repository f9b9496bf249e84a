// The gpu-memprof program: picks the command and parses its options.
#include "commands/command.h"
#include "support/output.h"

#include <string.h>

static const struct command *find_command(const char *name) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (const struct command *const *command = commands; *command; command++) {
    if (g_str_equal((*command)->name, name))
      return *command;
    g_string_append_printf(names, "%s%s", names->len ? ", " : "", (*command)->name);
  }
  if (g_file_test(name, G_FILE_TEST_IS_REGULAR))
    fail("'%s' is not a command; try `gpu-memprof %s %s`", name,
         g_file_test(name, G_FILE_TEST_IS_EXECUTABLE) ? "run --" : "report", name);
  fail("'%s' is not a command; choose one of %s", name, names->str);
}

// Removes the first "--", which GLib leaves in if a word that looks like an option follows it.
static void drop_separator(char **words) {
  while (*words && !g_str_equal(*words, "--"))
    words++;
  if (*words)
    memmove(words, words + 1, g_strv_length(words) * sizeof *words);
}

// `words` starts with the command's name.
static int parse_and_run(const struct command *command, int count, char **words) {
  gboolean wants_help = false;
  const GOptionEntry help[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help, "", NULL}, {0}};
  g_autoptr(GArray) entries = command_options(command);
  append_options(entries, help);
  g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
  g_option_context_set_help_enabled(parser, false);
  g_option_context_set_strict_posix(parser, command->runs_a_program);
  g_option_context_add_main_entries(parser, (GOptionEntry *)entries->data, NULL);
  g_autoptr(GError) error = NULL;
  if (!g_option_context_parse(parser, &count, &words, &error))
    fail("%s; see `gpu-memprof %s --help`", error->message, command->name);
  if (wants_help) {
    print_help(command);
    return 0;
  }
  words[count] = NULL;
  // A "--" after the name of a program is that program's own argument.
  if (!command->runs_a_program || g_strcmp0(words[1], "--") == 0)
    drop_separator(words + 1);
  return command->run(words + 1);
}

static int dispatch(int count, char **words) {
  if (count == 0) {
    print_usage(stderr);
    return EXIT_BAD_INPUT;
  }
  if (g_str_equal(words[0], "--version"))
    puts("gpu-memprof " GPU_MEMPROF_VERSION);
  else if (g_str_equal(words[0], "--man-page"))
    print_man_page();
  else if (g_str_equal(words[0], "--bash-completion"))
    print_bash_completion();
  else if (!g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, words[0]))
    return parse_and_run(find_command(words[0]), count, words);
  else if (count > 1)
    print_help(find_command(words[1]));
  else
    print_usage(stdout);
  return 0;
}

int main(int argc, char **argv) {
  int status = dispatch(argc - 1, argv + 1);
  output_close(stdout);
  return status;
}
