// Errors, warnings and progress, all on standard error.
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { EXIT_CHECK_FAILED = 1, EXIT_BAD_INPUT = 2 };

// Prints one line, which should name the cause and the fix, and exits with EXIT_BAD_INPUT.
G_GNUC_PRINTF(1, 2) _Noreturn void fail(const char *format, ...);

// Prints one line, unless the same line was printed before.
G_GNUC_PRINTF(1, 2) void warn(const char *format, ...);

// For parsers, which must not exit: sets `error` and returns false.
G_GNUC_PRINTF(2, 3) bool set_error(GError **error, const char *format, ...);

// Shows what long work is going on, on a terminal only, until the next message or progress_end.
G_GNUC_PRINTF(1, 2) void progress(const char *format, ...);
void progress_end(void);

// Returns the index of `word` among `count` choices, or fails with a line that lists them.
size_t choose(const char *option, const char *word, const char *const *choices, size_t count);
