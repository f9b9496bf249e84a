// Reads the small text files that users write, as their editors save them.
#include "support/lines.h"

#include "support/message.h"

#include <errno.h>
#include <magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

// libmagic needs none of its rules to name an encoding, so it is given an empty file of them.
static magic_t open_magic(void) {
  magic_t magic = magic_open(MAGIC_MIME_ENCODING | MAGIC_NO_CHECK_SOFT | MAGIC_NO_CHECK_COMPRESS |
                             MAGIC_NO_CHECK_TAR | MAGIC_NO_CHECK_CDF | MAGIC_NO_CHECK_ELF |
                             MAGIC_NO_CHECK_JSON | MAGIC_NO_CHECK_CSV);
  if (!magic || magic_load(magic, "/dev/null") != 0)
    fail("libmagic cannot be started to read a text file; install it again");
  magic_setparam(magic, MAGIC_PARAM_ENCODING_MAX, &(size_t){MAX_TEXT_FILE_BYTES});
  return magic;
}

// Returns iconv's name for the encoding that libmagic finds.
static const char *encoding_of(const void *data, size_t size) {
  static const struct {
    const char *in_libmagic, *in_iconv;
  } names[] = {{"utf-16le", "UTF-16LE"},
               {"utf-16be", "UTF-16BE"},
               {"iso-8859-1", "WINDOWS-1252"},
               {"unknown-8bit", "WINDOWS-1252"}};
  static magic_t magic;
  if (!magic)
    magic = open_magic();
  const char *found = magic_buffer(magic, data, size);
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    if (g_strcmp0(found, names[i].in_libmagic) == 0)
      return names[i].in_iconv;
  return "UTF-8";
}

// A byte order mark, also in the middle of files that were joined with cat; a zero-width space; and
// the end-of-file character of DOS.
static bool is_invisible(gunichar character) {
  return character == 0xfeff || character == 0x200b || character == 0x1a;
}

// Makes every line end a '\n' and every other blank a space, and drops invisible characters.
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
  if (!file) {
    set_error(error, "%s: %s; check the path", path, g_strerror(errno));
    return NULL;
  }
  // It may be a pipe or a device, so the limit is applied while reading.
  g_autoptr(GString) data = g_string_new(NULL);
  while (data->len <= MAX_TEXT_FILE_BYTES && !feof(file) && !ferror(file)) {
    char chunk[BUFSIZ];
    g_string_append_len(data, chunk, fread(chunk, 1, sizeof chunk, file));
  }
  bool has_failed = ferror(file);
  if (has_failed)
    set_error(error, "%s: %s; check the path", path, g_strerror(errno));
  fclose(file);
  return has_failed ? NULL : split_lines(path, data->str, data->len, error);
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
