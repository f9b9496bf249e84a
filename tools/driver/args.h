// Lists of command-line arguments, and the driver's messages and string helpers.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// `items` ends in NULL once anything was added. The driver ends in exec, so nothing is freed.
struct args {
  const char **items;
  size_t count;
};

void args_push(struct args *args, const char *arg);
void args_push_all(struct args *args, const char *const *null_terminated);
#define ARGS_ADD(args, ...) args_push_all(args, (const char *const[]){__VA_ARGS__, NULL})

bool args_contain(const struct args *args, const char *arg);

// Adds the parts of `list` between separators, but for empty ones. `list` may be NULL.
void args_push_split(struct args *args, const char *list, char separator);

void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
void diagnose(const char *severity, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Returns what follows `prefix` in `text`, or NULL if it starts otherwise.
const char *after_prefix(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool is_listed(const char *text, const char *const *null_terminated);
#define IS_ONE_OF(text, ...) is_listed(text, (const char *const[]){__VA_ARGS__, NULL})
