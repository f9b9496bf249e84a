// Reads source files, and finds their lines.
#include "source_lookup/source_positions.h"

#include "support/arrays.h"

#include <string.h>

struct source_positions {
  GHashTable *files;
};

struct source_file {
  char *text; // NULL if it cannot be read.
  size_t bytes;
  GArray *line_starts; // size_t
};

static void free_file(void *data) {
  struct source_file *file = data;
  g_free(file->text);
  g_array_unref(file->line_starts);
  g_free(file);
}

struct source_positions *source_positions_new(void) {
  struct source_positions *positions = g_new(struct source_positions, 1);
  positions->files = g_hash_table_new_full(NULL, NULL, NULL, free_file);
  return positions;
}

void source_positions_free(struct source_positions *positions) {
  g_hash_table_unref(positions->files);
  g_free(positions);
}

static const struct source_file *file_at(struct source_positions *positions, const char *path) {
  struct source_file *file = g_hash_table_lookup(positions->files, path);
  if (file)
    return file;
  file = g_new0(struct source_file, 1);
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents(path, &file->text, &file->bytes, NULL);
  file->line_starts = g_array_set_size(NEW_ARRAY(size_t), 1);
  for (size_t end = 1; end <= file->bytes; end++)
    if (file->text[end - 1] == '\n')
      g_array_append_val(file->line_starts, end);
  g_hash_table_insert(positions->files, (char *)path, file);
  return file;
}

// A byte order mark is no character.
static uint64_t column_at(const struct source_file *file, size_t line_start, size_t offset) {
  static const char mark[] = "\xef\xbb\xbf";
  uint64_t column = 1;
  if (!line_start && file->text && g_str_has_prefix(file->text, mark))
    line_start = strlen(mark);
  for (size_t at = line_start; at < MIN(offset, file->bytes); at++)
    column += (file->text[at] & 0xc0) != 0x80;
  return column;
}

struct position position_at(struct source_positions *positions, const char *path, uint64_t offset) {
  const struct source_file *file = file_at(positions, path);
  const size_t *starts = (const size_t *)file->line_starts->data;
  size_t line = 1;
  while (line < file->line_starts->len && starts[line] <= offset)
    line++;
  return (struct position){line, column_at(file, starts[line - 1], offset)};
}

uint64_t character_column(struct source_positions *positions, const char *path, uint64_t line,
                          uint64_t byte_column) {
  const struct source_file *file = file_at(positions, path);
  if (!file->text || line > file->line_starts->len)
    return byte_column;
  size_t start = g_array_index(file->line_starts, size_t, line - 1);
  return column_at(file, start, start + byte_column - 1);
}
