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
struct phrase {
  char text[96];
};
G_GNUC_PRINTF(1, 2) struct phrase phrase(const char *format, ...);
struct phrase human_bytes(double bytes);                    // 1.37 GiB
struct phrase human_duration(uint64_t ns);                  // 12.5 ms
struct phrase grouped(uint64_t count);                      // 1,474,560,000
struct phrase grouped_real(double value);                   // 1,000 or 0.25
struct phrase counted(uint64_t count, const char *noun);    // 1 block, 2 blocks
struct phrase counted_real(double count, const char *noun); // 0.5 blocks
struct phrase exact_bytes(uint64_t bytes);                  // 2,048 bytes (2.00 KiB)
struct phrase percent(double part, double whole);           // 12%

// New strings of valid UTF-8 with no control characters. The second has at most `width` characters.
char *printable(const char *text);
char *shortened(const char *text, size_t width);

enum style { PLAIN, BOLD, DIM, GOOD, BAD, PLACE };

// Where say() writes: standard output at first. Colour is used if it is a terminal.
void say_to(FILE *stream);

// Prints made printable, except for line breaks at the start and the end of the format.
G_GNUC_PRINTF(2, 3) void say(enum style style, const char *format, ...);
