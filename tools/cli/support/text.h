// Text for people: units, colour, and users' strings made safe for a terminal.
#pragma once

#include <glib.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

// In a variadic function: its formatted arguments, as a new string.
#define FORMAT_ARGUMENTS(format)                                                                   \
  ({                                                                                               \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    char *formatted = g_strdup_vprintf(format, arguments);                                         \
    va_end(arguments);                                                                             \
    formatted;                                                                                     \
  })

// Returned by value, so that `human_bytes(n).text` can be an argument with nothing to free.
struct short_text {
  char text[96];
};
G_GNUC_PRINTF(1, 2) struct short_text short_text(const char *format, ...);
struct short_text human_bytes(double bytes);                    // 1.37 GiB
struct short_text human_duration(uint64_t ns);                  // 12.5 ms
struct short_text grouped(uint64_t count);                      // 1,474,560,000
struct short_text grouped_real(double value);                   // 1,000 or 0.25
struct short_text counted(uint64_t count, const char *noun);    // 1 block, 2 blocks
struct short_text counted_real(double count, const char *noun); // 0.5 blocks
struct short_text exact_bytes(uint64_t bytes);                  // 2,048 bytes (2.00 KiB)
struct short_text percent(double part, double whole);           // 12%

// Returns a new string of valid UTF-8, with control characters written as \xNN.
char *printable(const char *text);
// The same, cut to at most `width` characters.
char *shortened(const char *text, size_t width);

enum style { PLAIN, BOLD, DIM, GOOD, BAD, LOCATION };

// Where print() writes: standard output at first. Colour is used if it is a terminal.
void print_to(FILE *stream);

// Prints text with its control characters escaped. Only line breaks at the start and the end of
// `format` itself are kept, so that a user's string can never start a line.
G_GNUC_PRINTF(2, 3) void print(enum style style, const char *format, ...);
