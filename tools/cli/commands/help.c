// Prints --help and the man page, both from the table of commands.
#include "commands/command.h"

#include <string.h>

enum { HELP_WIDTH = 80, OPTION_WIDTH = 26 };

static const char about[] =
    "Tells which lines allocate host and GPU memory, and how that memory is used. Build with "
    "`gpu-memprof-clang -g -fgpu-memprof` and run the program, or use `gpu-memprof run` on one "
    "that was not rebuilt; then pass the profile to a command. Several profiles, such as those of "
    "MPI ranks, are summed.";

// Wraps `text`. The cursor is at `column`, and further lines start at `indent`.
static void print_wrapped(FILE *out, const char *text, size_t column, size_t indent) {
  g_auto(GStrv) words = g_strsplit(text, " ", -1);
  for (char **word = words; *word; word++) {
    if (word != words && column + 1 + strlen(*word) > HELP_WIDTH)
      column = fprintf(out, "\n%*s", (int)indent, "") - 1;
    else if (word != words)
      column += fprintf(out, " ");
    column += fprintf(out, "%s", *word);
  }
  fputc('\n', out);
}

static void print_term(const char *term, const char *meaning) {
  int column = printf("  %-*s ", OPTION_WIDTH - 3, term);
  print_wrapped(stdout, meaning, column, OPTION_WIDTH);
}

// Prints one term and its meaning, for a terminal or for the man page.
typedef void term_printer(const char *term, const char *meaning);

static void print_options(const struct command *command, term_printer *print_item) {
  g_autoptr(GArray) entries = command_options(command);
  EACH (GOptionEntry, entry, entries) {
    g_autoptr(GString) term = g_string_new(NULL);
    if (entry->short_name)
      g_string_append_printf(term, "-%c, ", entry->short_name);
    g_string_append_printf(term, "--%s", entry->long_name);
    if (entry->arg_description)
      g_string_append_printf(term, " %s", entry->arg_description);
    print_item(term->str, entry->description);
  }
}

static void print_more_details(const struct command *command, term_printer *print_item) {
  g_autofree char *text = command->more_details();
  g_auto(GStrv) cells = g_strsplit_set(text, "\t\n", -1);
  for (char **cell = cells; cell[0] && cell[1]; cell += 2)
    print_item(cell[0], cell[1]);
}

void print_usage(FILE *out) {
  fputs("usage: gpu-memprof COMMAND [options] PROFILE...\n\n", out);
  print_wrapped(out, about, 0, 0);
  fputs("\nCommands:\n", out);
  for (const struct command *const *command = commands; *command; command++)
    fprintf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
  fputs("\nExample:\n  gpu-memprof run -o app.prof -- ./app\n  gpu-memprof report app.prof\n"
        "\n`gpu-memprof COMMAND --help` shows a command's options and examples.\n",
        out);
}

void print_help(const struct command *command) {
  printf("usage: gpu-memprof %s [options] %s\n\n", command->name, command->operands);
  print_wrapped(stdout, command->details, 0, 0);
  if (command->more_details) {
    putchar('\n');
    print_more_details(command, print_term);
  }
  puts("\nOptions:");
  print_options(command, print_term);
  puts("\nExamples:");
  for (size_t i = 0; i < G_N_ELEMENTS(command->examples) && command->examples[i].effect; i++)
    printf("  # %s\n  gpu-memprof %s %s\n", command->examples[i].effect, command->name,
           command->examples[i].arguments);
}

static void print_roff(const char *request, const char *text) {
  g_autoptr(GString) escaped = g_string_new(text);
  g_string_replace(escaped, "\\", "\\e", 0);
  g_string_replace(escaped, "-", "\\-", 0);
  g_string_replace(escaped, "`", "", 0);
  printf("%s\\&%s\n", request, escaped->str);
}

static void print_roff_term(const char *term, const char *meaning) {
  print_roff(".TP\n.B ", term);
  print_roff("", meaning);
}

static void print_man_command(const struct command *command) {
  print_roff(".SS ", short_text("%s [options] %s", command->name, command->operands).text);
  print_roff("", command->details);
  if (command->more_details)
    print_more_details(command, print_roff_term);
  print_options(command, print_roff_term);
  for (size_t i = 0; i < G_N_ELEMENTS(command->examples) && command->examples[i].effect; i++) {
    g_autofree char *line =
        g_strdup_printf("$ gpu-memprof %s %s", command->name, command->examples[i].arguments);
    print_roff(".TP\n", line);
    print_roff("", command->examples[i].effect);
  }
}

void print_man_page(void) {
  puts(".TH GPU\\-MEMPROF 1 \"\" \"gpu-memprof " GPU_MEMPROF_VERSION
       "\" \"User Commands\"\n.nh\n.ad l");
  print_roff(".SH NAME\n", "gpu-memprof - memory-access profiler for C, C++ and HIP");
  print_roff(".SH SYNOPSIS\n.B gpu\\-memprof\n", "COMMAND [options] PROFILE...");
  print_roff(".SH DESCRIPTION\n", about);
  puts(".SH COMMANDS");
  for (const struct command *const *command = commands; *command; command++)
    print_man_command(*command);
  puts(".SH ENVIRONMENT");
  print_roff_term("GPU_MEMPROF_OPTIONS", "Options of the profiled program; help=1 lists them.");
  print_roff_term("GPU_MEMPROF_SYMBOLIZER", "The llvm-symbolizer to use.");
  print_roff_term("NO_COLOR", "Turns colour off. It is only ever used on a terminal.");
  puts(".SH EXIT STATUS");
  print_roff_term("0", "Done. `run` passes on the program's status.");
  print_roff_term("1", "A `check` failed.");
  print_roff_term("2", "Bad usage or an unreadable input.");
}
