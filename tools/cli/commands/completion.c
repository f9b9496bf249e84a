// Prints the bash completion script, from the table of commands.
#include "commands/command.h"

#include "analysis/measures.h"
#include "export/export.h"

static void print_command_case(const struct command *command) {
  g_autoptr(GArray) entries = command_options(command);
  printf("    %s) words='--help", command->name);
  EACH (GOptionEntry, entry, entries)
    printf(" --%s", entry->long_name);
  puts("' ;;");
}

static void print_value_cases(void) {
  fputs("    --format|-f) words='", stdout);
  for (const struct exporter *const *exporter = exporters; *exporter; exporter++)
    printf(" %s", (*exporter)->name);
  fputs("' ;;\n    --space) words='", stdout);
  for (int space = 0; space < PROF_SPACES; space++)
    printf(" %s", space_names[space]);
  fputs("' ;;\n    --sort) words='", stdout);
  for (int i = 0; i < MEASURES; i++)
    printf(" %s", measures[i].name);
  fputs("' ;;\n    gpu-memprof|*/gpu-memprof|help) words='help --version", stdout);
  for (const struct command *const *command = commands; *command; command++)
    printf(" %s", (*command)->name);
  puts("' ;;");
}

// With no reply, bash falls back on file names.
void print_bash_completion(void) {
  puts("_gpu_memprof() {\n  local words=''\n  COMPREPLY=()\n"
       "  [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
       "  [[ $2 == -* ]] && case ${COMP_WORDS[1]} in");
  for (const struct command *const *command = commands; *command; command++)
    print_command_case(*command);
  puts("  esac\n  case $3 in");
  print_value_cases();
  puts("  esac\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
       "complete -o default -F _gpu_memprof gpu-memprof");
}
