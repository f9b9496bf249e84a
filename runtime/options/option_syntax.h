// Splits an option string such as `print_text=1:log_path="a b"` into names and values.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Not NUL-terminated.
struct span {
  const char *text;
  size_t length;
};

enum option_token { OPTION_END, OPTION_PAIR, OPTION_NO_VALUE, OPTION_OPEN_QUOTE };

// Reads the next option at `*cursor` and moves past it, also when it is malformed. Options are
// separated by colons, commas or white space; a value may be in single or double quotes.
enum option_token option_next(const char **cursor, struct span *name, struct span *value);

bool span_is(struct span span, const char *text);
bool span_to_bool(struct span span, bool *result);
bool span_to_number(struct span span, uint64_t *result);
