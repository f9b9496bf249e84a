// Errors, warnings and progress, all on standard error.
#include "support/message.h"

#include "support/text.h"

#include <stdlib.h>
#include <unistd.h>

#define ERASE_LINE "\r\033[K"

static bool progress_shown;

static void print_line(const char *prefix, const char *text) {
  g_autofree char *line = printable(text);
  progress_end();
  fprintf(stderr, "gpu-memprof: %s%s\n", prefix, line);
}

void fail(const char *format, ...) {
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  print_line("", text);
  fflush(stdout);
  quick_exit(EXIT_BAD_INPUT); // Skips LeakSanitizer's check, as nothing has been freed.
}

void warn(const char *format, ...) {
  static GHashTable *printed;
  if (!printed)
    printed = g_hash_table_new(g_str_hash, g_str_equal);
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  if (g_hash_table_contains(printed, text))
    return;
  print_line("warning: ", text);
  g_hash_table_add(printed, g_steal_pointer(&text));
}

bool set_error(GError **error, const char *format, ...) {
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  g_set_error_literal(error, g_quark_from_static_string("gpu-memprof"), 0, text);
  return false;
}

void progress(const char *format, ...) {
  if (!isatty(STDERR_FILENO) || g_strcmp0(getenv("TERM"), "dumb") == 0)
    return;
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  g_autofree char *line = shortened(text, 76);
  fprintf(stderr, ERASE_LINE "%s", line);
  progress_shown = true;
}

void progress_end(void) {
  if (progress_shown)
    fputs(ERASE_LINE, stderr);
  progress_shown = false;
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
