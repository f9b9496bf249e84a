// Finds a source file's command in compile_commands.json, which gpu-memprof-source reads for us.
#include "source_lookup/compile_database.h"

#include "model/frame.h"
#include "support/message.h"
#include "support/programs.h"

#include <jansson.h>
#include <string.h>

#define DATABASE_NAME "compile_commands.json"

enum { FOLDERS_UP = 4 };

// Returns the answer that CompileDatabase.h describes, or NULL with `error` set.
static json_t *query(const char *database, const char *file, GError **error) {
  if (!g_file_test(database, G_FILE_TEST_IS_REGULAR)) {
    set_error(error, "there is no list of commands");
    return NULL;
  }
  g_autofree char *tool = installed_path("gpu-memprof-source");
  const char *words[] = {tool, "--compile-command", database, file, NULL};
  g_autofree char *printed = NULL, *diagnostics = NULL;
  if (!g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed, &diagnostics,
                    NULL, error))
    return NULL;
  // After a syntax error, Clang's reader may go on with the entries that came before it.
  if (*diagnostics) {
    set_error(error, "%.*s", (int)strcspn(diagnostics, "\n"), diagnostics);
    return NULL;
  }
  json_t *answer = json_loads(printed, 0, NULL);
  if (!answer)
    set_error(error, "it cannot be read");
  return answer;
}

const char *compile_database_at(const char *option) {
  bool is_file = g_file_test(option, G_FILE_TEST_IS_REGULAR);
  g_autofree char *folder = is_file ? g_path_get_dirname(option) : g_strdup(option);
  g_autofree char *database = g_build_filename(folder, DATABASE_NAME, NULL);
  g_autoptr(GError) error = NULL;
  json_decref(query(database, "/", &error));
  if (error)
    fail("%s: %s; pass -p the build folder, configured with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
         database, error->message);
  return intern(database);
}

bool compile_database_find(const char *database, const char *file,
                           struct compile_command *command) {
  json_auto_t *answer = query(database, file, NULL);
  json_t *arguments = json_object_get(answer, "arguments");
  if (!json_array_size(arguments))
    return false;
  command->directory = intern(json_string_value(json_object_get(answer, "directory")));
  command->words = g_new0(char *, json_array_size(arguments) + 1);
  for (size_t i = 0; i < json_array_size(arguments); i++)
    command->words[i] = g_strdup(json_string_value(json_array_get(arguments, i)));
  return true;
}

bool compile_database_search(const char *folder, const char *file,
                             struct compile_command *command) {
  g_autoptr(GString) above = g_string_new("");
  for (int up = 0; up <= FOLDERS_UP; up++) {
    g_autofree char *here = g_canonicalize_filename(above->str, folder);
    g_autofree char *beside = g_build_filename(here, DATABASE_NAME, NULL);
    g_autofree char *in_build = g_build_filename(here, "build", DATABASE_NAME, NULL);
    if (compile_database_find(beside, file, command) ||
        compile_database_find(in_build, file, command))
      return true;
    g_string_append(above, "../");
  }
  return false;
}
