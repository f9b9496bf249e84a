// Macros that define a libc function which counts the ranges that it reads and writes.
#pragma once

#include "base/real_function.h"
#include "host/ranges.h"

#include <string.h>

#define READS(start, bytes) count_range(start, bytes, ABI_READ)
#define WRITES(start, bytes) count_range(start, bytes, ABI_WRITE)
#define READS_STRING(text) READS(text, string_bytes(text))

static inline size_t string_bytes(const char *text) {
  return REAL(strlen)(text) + 1;
}

// The statements that count come last, and may use `result`.
#define INTERCEPT(type, name, parameters, arguments, ...)                                          \
  EXPORT type name parameters {                                                                    \
    type result = REAL(name) arguments;                                                            \
    if (counts_ranges()) {                                                                         \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    return result;                                                                                 \
  }

// For a function whose arguments tell its ranges: it ends in a jump to libc.
#define INTERCEPT_BEFORE(type, name, parameters, arguments, ...)                                   \
  EXPORT type name parameters {                                                                    \
    if (counts_ranges()) {                                                                         \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    return REAL(name) arguments;                                                                   \
  }
