// Tests for the start of a string.
#pragma once

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

// `prefixes` ends with NULL.
static inline bool starts_with_any(const char *text, const char *const *prefixes) {
  for (; *prefixes; prefixes++)
    if (starts_with(text, *prefixes))
      return true;
  return false;
}
