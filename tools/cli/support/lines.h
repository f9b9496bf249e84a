// Reads the small text files that users write, as their editors save them.
#pragma once

#include <glib.h>

enum { MAX_TEXT_FILE_BYTES = 4 << 20 };

// Splits text into lines with no blanks at either end; one that starts with '#' comes out empty.
// Takes UTF-8, Windows-1252, or UTF-16 with a byte order mark, and LF, CRLF or CR line ends.
// Returns a vector for g_strfreev, or NULL with `error` set.
char **split_lines(const char *name, const void *data, size_t size, GError **error);

// The same for the contents of a file.
char **read_lines(const char *path, GError **error);

// The lines of a source file as they stand, with tabs as spaces; NULL if it cannot be read.
char **read_source_lines(const char *path);
