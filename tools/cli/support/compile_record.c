// Reads the command line that clang records in a unit's debug information.
#include "support/compile_record.h"

#include <dwarf.h>
#include <glib.h>
#include <string.h>

const char *unit_text(Dwarf_Die *unit, unsigned attribute) {
  Dwarf_Attribute found;
  return dwarf_formstring(dwarf_attr(unit, attribute, &found));
}

// The command follows the version, and starts with the compiler's path.
const char *recorded_command(Dwarf_Die *unit) {
  const char *producer = unit_text(unit, DW_AT_producer);
  const char *path = producer && strstr(producer, "clang version") ? strstr(producer, " /") : NULL;
  return path ? path + 1 : NULL;
}

// A backslash comes before each space and backslash in a word, and there is no other quoting.
char **recorded_words(const char *command) {
  GPtrArray *words = g_ptr_array_new();
  while (*command) {
    GString *word = g_string_new(NULL);
    for (; *command && *command != ' '; command++) {
      if (*command == '\\' && command[1])
        command++;
      g_string_append_c(word, *command);
    }
    g_ptr_array_add(words, g_string_free(word, false));
    if (*command)
      command++;
  }
  g_ptr_array_add(words, NULL);
  return (char **)g_ptr_array_free(words, false);
}
