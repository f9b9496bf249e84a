// Reads the small text files that users write, as their editors save them.
#include "support/lines.h"

#include "support/message.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static const char *encoding_of(const unsigned char *data, size_t size) {
  if (size >= 2 && ((data[0] == 0xff && data[1] == 0xfe) || (data[0] && !data[1])))
    return "UTF-16LE";
  if (size >= 2 && ((data[0] == 0xfe && data[1] == 0xff) || (!data[0] && data[1])))
    return "UTF-16BE";
  return g_utf8_validate_len((const char *)data, size, NULL) ? "UTF-8" : "WINDOWS-1252";
}

// Byte order marks stand in the middle of files that were joined with cat.
static bool is_invisible(gunichar character) {
  return character == 0xfeff || character == 0x200b || character == 0x1a;
}

static char *normalised(const char *text) {
  GString *result = g_string_new(NULL);
  for (const char *at = text; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (is_invisible(character) || (character == '\r' && at[1] == '\n'))
      continue;
    if (character == '\r' || character == '\n')
      g_string_append_c(result, '\n');
    else
      g_string_append_unichar(result, g_unichar_isspace(character) ? ' ' : character);
  }
  return g_string_free(result, false);
}

char **split_lines(const char *name, const void *data, size_t size, GError **error) {
  if (size > MAX_TEXT_FILE_BYTES) {
    set_error(error, "%s: larger than the limit of %d MiB; is it the right file?", name,
              MAX_TEXT_FILE_BYTES >> 20);
    return NULL;
  }
  gsize length = 0;
  g_autofree char *utf8 =
      g_convert(data, size, "UTF-8", encoding_of(data, size), NULL, &length, NULL);
  if (!utf8 || !g_utf8_validate_len(utf8, length, NULL)) {
    set_error(error, "%s: not a text file; save it as UTF-8", name);
    return NULL;
  }
  g_autofree char *text = normalised(utf8);
  char **lines = g_strsplit_set(text, "\n", -1);
  for (char **line = lines; *line; line++)
    if (*g_strstrip(*line) == '#')
      **line = 0;
  return lines;
}

char **read_lines(const char *path, GError **error) {
  FILE *file = fopen(path, "re");
  g_autofree char *data = g_malloc(MAX_TEXT_FILE_BYTES + 1);
  size_t size = file ? fread(data, 1, MAX_TEXT_FILE_BYTES + 1, file) : 0;
  bool failed = !file || ferror(file);
  if (failed)
    set_error(error, "%s: %s; check the path", path, g_strerror(errno));
  if (file)
    fclose(file);
  return failed ? NULL : split_lines(path, data, size, error);
}

char **read_source_lines(const char *path) {
  enum { MAX_SOURCE_BYTES = 64 << 20 };
  struct stat status;
  g_autofree char *contents = NULL;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_BYTES ||
      !g_file_get_contents(path, &contents, NULL, NULL))
    return NULL;
  g_autofree char *valid = g_utf8_make_valid(contents, -1);
  g_autofree char *text = normalised(valid);
  return g_strsplit_set(text, "\n", -1);
}
