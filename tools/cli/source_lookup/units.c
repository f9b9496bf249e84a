// Finds the translation unit that a frame's code came from, and how it was compiled.
#include "source_lookup/units.h"

#include "support/message.h"
#include "support/programs.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

enum { FOLDERS_UP = 4 };

struct units {
  const char *build_folder;
  GHashTable *by_file;  // struct unit
  GHashTable *binaries; // struct binary, by interned path
  GHashTable *commands; // Entries of compile_commands.json, by interned file.
  GHashTable *searched; // Interned folders.
};

struct binary {
  int descriptor;
  Dwarf *dwarf;
};

static void close_binary(void *pointer) {
  struct binary *binary = pointer;
  if (binary->dwarf)
    dwarf_end(binary->dwarf);
  if (binary->descriptor >= 0)
    close(binary->descriptor);
  g_free(binary);
}

static const char *path_in(const char *directory, const char *file) {
  g_autofree char *folder = g_canonicalize_filename(directory ? directory : ".", NULL);
  g_autofree char *path = g_canonicalize_filename(file, folder);
  return intern(path);
}

static bool read_commands(struct units *units, const char *folder, json_error_t *error) {
  g_autofree char *path = g_build_filename(folder, "compile_commands.json", NULL);
  g_strlcpy(error->text, "there is no list of commands", sizeof error->text);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
    return false;
  json_auto_t *entries = json_load_file(path, 0, error);
  size_t index;
  json_t *entry;
  json_array_foreach(entries, index, entry) {
    const char *file = json_string_value(json_object_get(entry, "file"));
    const char *directory = json_string_value(json_object_get(entry, "directory"));
    if (file && directory)
      g_hash_table_insert(units->commands, (char *)path_in(directory, file), json_incref(entry));
  }
  if (entries && !json_is_array(entries))
    g_strlcpy(error->text, "it is not a list", sizeof error->text);
  return json_is_array(entries);
}

static void drop_json(void *value) {
  json_decref(value);
}

struct units *units_new(const char *build_folder) {
  struct units *units = g_new(struct units, 1);
  *units = (struct units){build_folder, g_hash_table_new_full(NULL, NULL, NULL, g_free),
                          g_hash_table_new_full(NULL, NULL, NULL, close_binary),
                          g_hash_table_new_full(NULL, NULL, NULL, drop_json),
                          g_hash_table_new(NULL, NULL)};
  if (!build_folder)
    return units;
  bool is_file = g_file_test(build_folder, G_FILE_TEST_IS_REGULAR);
  g_autofree char *folder = is_file ? g_path_get_dirname(build_folder) : g_strdup(build_folder);
  json_error_t error;
  if (!read_commands(units, folder, &error))
    fail("%s/compile_commands.json: %s; pass -p the build folder, configured with "
         "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
         folder, error.text);
  return units;
}

void units_free(struct units *units) {
  g_hash_table_unref(units->by_file);
  g_hash_table_unref(units->binaries);
  g_hash_table_unref(units->commands);
  g_hash_table_unref(units->searched);
  g_free(units);
}

static Dwarf *dwarf_of(struct units *units, const char *module) {
  struct binary *binary = g_hash_table_lookup(units->binaries, module);
  if (!binary) {
    binary = g_new0(struct binary, 1);
    binary->descriptor = open(module, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    binary->dwarf = binary->descriptor < 0 ? NULL : dwarf_begin(binary->descriptor, DWARF_C_READ);
    g_hash_table_insert(units->binaries, (char *)module, binary);
  }
  return binary->dwarf;
}

static const char *text_of(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr(die, name, &attribute));
}

// With -grecord-command-line, the command follows the version, and starts with the compiler's path.
static const char *command_in(const char *producer) {
  const char *path = producer && strstr(producer, "clang version") ? strstr(producer, " /") : NULL;
  return path ? intern(path + 1) : NULL;
}

static bool find_in_dwarf(Dwarf *dwarf, uint64_t address, struct unit *unit) {
  Dwarf_Die die;
  for (Dwarf_CU *at = NULL; dwarf && !dwarf_get_units(dwarf, at, &at, NULL, NULL, &die, NULL);) {
    if (dwarf_haspc(&die, address) != 1 || !text_of(&die, DW_AT_name))
      continue;
    const char *directory = text_of(&die, DW_AT_comp_dir);
    *unit = (struct unit){path_in(directory, text_of(&die, DW_AT_name)), path_in(directory, "."),
                          command_in(text_of(&die, DW_AT_producer))};
    return true;
  }
  return false;
}

const struct unit *unit_of(struct units *units, const struct frame *frame) {
  struct unit found;
  if (!find_in_dwarf(dwarf_of(units, frame->module), frame->offset, &found)) {
    g_autofree char *folder = g_path_get_dirname(frame->file);
    found = (struct unit){path_in(NULL, frame->file), .directory = path_in(folder, ".")};
  }
  struct unit *unit = g_hash_table_lookup(units->by_file, found.file);
  if (!unit && g_file_test(found.file, G_FILE_TEST_IS_REGULAR))
    g_hash_table_insert(units->by_file, (char *)found.file, unit = g_memdup2(&found, sizeof found));
  return unit;
}

static void search_commands(struct units *units, const char *start) {
  for (int up = 0; up <= FOLDERS_UP; up++, start = path_in(start, "..")) {
    json_error_t error;
    if (g_hash_table_add(units->searched, (char *)start) && !read_commands(units, start, &error))
      read_commands(units, path_in(start, "build"), &error);
  }
}

static char **words_of_entry(json_t *entry) {
  const char *command = json_string_value(json_object_get(entry, "command"));
  char **words = NULL;
  if (command)
    return g_shell_parse_argv(command, NULL, &words, NULL) ? words : NULL;
  json_t *arguments = json_object_get(entry, "arguments");
  words = g_new0(char *, json_array_size(arguments) + 1);
  for (size_t i = 0; i < json_array_size(arguments); i++)
    words[i] = g_strdup(json_string_value(json_array_get(arguments, i)) ?: "");
  return words;
}

// Clang records a command with a backslash before each space and backslash, and no other quoting.
static char **words_of_record(const char *command) {
  GPtrArray *words = g_ptr_array_new();
  for (; *command; command += *command == ' ') {
    GString *word = g_string_new(NULL);
    for (; *command && *command != ' '; command++)
      g_string_append_c(word, *command == '\\' && command[1] ? *++command : *command);
    g_ptr_array_add(words, g_string_free(word, false));
  }
  g_ptr_array_add(words, NULL);
  return (char **)g_ptr_array_free(words, false);
}

static char *our_driver(const char *file) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  const char *name = g_str_has_suffix(file, ".c") ? "gpu-memprof-clang" : "gpu-memprof-clang++";
  g_autofree char *relative = g_build_filename("..", "..", "bin", name, NULL);
  return g_canonicalize_filename(relative, self);
}

// The command's own compiler is never run. Ours is, with -###, which only prints what it would do.
static GPtrArray *driver_command(struct units *units, const struct unit *unit,
                                 const char **directory) {
  if (!units->build_folder && !unit->recorded) {
    search_commands(units, unit->directory);
    search_commands(units, path_in(unit->file, ".."));
  }
  json_t *entry = g_hash_table_lookup(units->commands, unit->file);
  g_auto(GStrv) given = entry            ? words_of_entry(entry)
                        : unit->recorded ? words_of_record(unit->recorded)
                                         : NULL;
  *directory = entry ? json_string_value(json_object_get(entry, "directory")) : unit->directory;
  bool is_expanded = !entry && unit->recorded;

  GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(words, is_expanded ? find_llvm_tool("clang") ?: g_strdup("clang")
                                     : our_driver(unit->file));
  if (!is_expanded)
    g_ptr_array_add(words, g_strdup("-fgpu-memprof"));
  if (g_str_has_suffix(unit->file, ".hip") && !is_expanded)
    g_ptr_array_add(words, g_strdup("-fgpu-memprof-device=cpu"));
  for (char **word = given && *given ? given + 1 : NULL; word && *word; word++)
    g_ptr_array_add(words, g_strdup(*word));
  if (!given || !*given)
    g_ptr_array_add(words, g_strdup(unit->file));
  const char *const ours[] = {"-fsyntax-only", "--offload-host-only", "-nogpulib", "-w", "-###", 0};
  for (size_t i = 0; i < G_N_ELEMENTS(ours); i++)
    g_ptr_array_add(words, g_strdup(ours[i]));
  return words;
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

static char **front_end_words(const char *line, const struct unit *unit, const char *directory) {
  g_auto(GStrv) words = NULL;
  int count;
  if (!g_str_has_prefix(line, " \"") || !g_shell_parse_argv(line, &count, &words, NULL) ||
      count < 3 || !g_str_equal(words[1], "-cc1") ||
      path_in(directory, words[count - 1]) != unit->file)
    return NULL;
  g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
  for (int i = 0; i < count; i += MAX(words_to_drop(words[i]), 1))
    if (!words_to_drop(words[i]))
      g_strv_builder_add(kept, words[i]);
  return g_strv_builder_end(kept);
}

char **unit_parse_command(struct units *units, const struct unit *unit, const char **directory,
                          GError **error) {
  g_autoptr(GPtrArray) command = driver_command(units, unit, directory);
  if (!g_file_test(*directory, G_FILE_TEST_IS_DIR))
    *directory = path_in(unit->file, "..");
  g_autofree char *printed = NULL;
  if (!g_spawn_sync(*directory, (char **)command->pdata, NULL, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                    NULL, NULL, &printed, NULL, error))
    return NULL;
  g_auto(GStrv) lines = g_strsplit(printed, "\n", -1);
  const char *complaint = "the compiler would not parse it";
  for (char **line = lines; *line; line++) {
    char **words = front_end_words(*line, unit, *directory);
    if (words)
      return words;
    complaint = strstr(*line, "error: ") ? *line : complaint;
  }
  set_error(error, "%s", complaint);
  return NULL;
}
