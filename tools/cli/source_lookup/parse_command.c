// Works out the arguments with which Clang's front end parses a translation unit.
//
// The compiler that a build used is never run. Ours is, with -###, which only prints what it would
// do.
#include "source_lookup/parse_command.h"

#include "source_lookup/compile_database.h"
#include "support/compile_record.h"
#include "support/message.h"
#include "support/programs.h"

#include <stdlib.h>
#include <string.h>

// A recorded command already has all that our driver added to it, so plain clang takes it.
static void add_plain_clang(GStrvBuilder *words) {
  g_autofree char *clang = find_llvm_tool("clang");
  g_strv_builder_add(words, clang ? clang : "clang");
}

static void add_our_driver(GStrvBuilder *words, const char *file) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  const char *name = g_str_has_suffix(file, ".c") ? "gpu-memprof-clang" : "gpu-memprof-clang++";
  g_autofree char *relative = g_build_filename("..", "..", "bin", name, NULL);
  g_autofree char *driver = g_canonicalize_filename(relative, self);
  g_strv_builder_add_many(words, driver, "-fgpu-memprof", NULL);
  if (g_str_has_suffix(file, ".hip"))
    g_strv_builder_add(words, "-fgpu-memprof-device=cpu");
}

// A database that the user named wins over a recorded command, and that over a database found
// nearby.
static bool find_in_database(const struct unit *unit, const char *database,
                             struct compile_command *command) {
  if (database)
    return compile_database_find(database, unit->file, command);
  if (unit->recorded)
    return false;
  return compile_database_search(unit->directory, unit->file, command) ||
         compile_database_search(path_in(unit->file, ".."), unit->file, command);
}

static char **driver_command(const struct unit *unit, const char *database,
                             const char **directory) {
  g_autoptr(GStrvBuilder) words = g_strv_builder_new();
  struct compile_command listed;
  *directory = unit->directory;
  if (find_in_database(unit, database, &listed)) {
    *directory = listed.directory;
    add_our_driver(words, unit->file);
    g_strv_builder_addv(words, (const char **)listed.words + 1);
    g_strfreev(listed.words);
  } else if (unit->recorded) {
    add_plain_clang(words);
    g_auto(GStrv) recorded = recorded_words(unit->recorded);
    g_strv_builder_addv(words, (const char **)recorded + 1);
  } else {
    add_our_driver(words, unit->file);
    g_strv_builder_add(words, unit->file);
  }
  g_strv_builder_add_many(words, "-fsyntax-only", "--offload-host-only", "-nogpulib", "-w", "-###",
                          NULL);
  return g_strv_builder_end(words);
}

// How many words, from this one on, would load a plugin or write a file.
static int words_to_drop(const char *word) {
  static const char *const with_value[] = {"-load",
                                           "-mllvm",
                                           "-plugin",
                                           "-add-plugin",
                                           "-dependency-file",
                                           "-MT",
                                           "-o",
                                           "-serialize-diagnostic-file",
                                           "-diagnostic-log-file",
                                           "-header-include-file",
                                           "-dependency-dot",
                                           "-module-dependency-dir",
                                           NULL};
  if (g_strv_contains(with_value, word) || g_str_has_prefix(word, "-plugin-arg-"))
    return 2;
  return g_str_has_prefix(word, "-fpass-plugin=") || g_str_has_prefix(word, "-stats-file=");
}

// A database may reach the file through a link.
static bool is_same_file(const char *a, const char *b) {
  g_autofree char *real_a = realpath(a, NULL), *real_b = realpath(b, NULL);
  return real_a && real_b && g_str_equal(real_a, real_b);
}

// If `line` of the driver's output is the front end's command for the unit, returns its words.
static char **front_end_words(const char *line, const struct unit *unit, const char *directory) {
  g_auto(GStrv) words = NULL;
  int count;
  if (!g_str_has_prefix(line, " \"") || !g_shell_parse_argv(line, &count, &words, NULL) ||
      count < 3 || !g_str_equal(words[1], "-cc1") ||
      !is_same_file(path_in(directory, words[count - 1]), unit->file))
    return NULL;
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  for (int i = 0; i < count; i += MAX(words_to_drop(words[i]), 1))
    if (!words_to_drop(words[i]))
      g_strv_builder_add(kept, words[i]);
  return g_strv_builder_end(kept);
}

char **unit_parse_command(const struct unit *unit, const char *database, const char **directory,
                          GError **error) {
  g_auto(GStrv) command = driver_command(unit, database, directory);
  if (!g_file_test(*directory, G_FILE_TEST_IS_DIR))
    *directory = path_in(unit->file, "..");
  g_autofree char *printed = NULL;
  if (!g_spawn_sync(*directory, command, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                    &printed, NULL, error))
    return NULL;
  g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
  const char *problem = "the compiler would not parse it";
  for (char **line = lines; *line; line++) {
    char **words = front_end_words(*line, unit, *directory);
    if (words)
      return words;
    if (strstr(*line, "error: "))
      problem = *line;
  }
  set_error(error, "%s", problem);
  return NULL;
}
