// Lists of command-line arguments, and the small string helpers of the driver.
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

// Adds the words of `text`, which are quoted as in a response file. `text` may be NULL.
void args_push_words(struct args *args, const char *text);

// Adds `arg`, or the arguments in the response file that it names as @FILE.
void args_push_expanded(struct args *args, const char *arg);

// Returns "@FILE" for a response file that holds `args` and is gone when the compiler ends.
const char *args_to_response_file(const struct args *args);

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void diagnose(const char *severity, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Returns what follows `prefix` in `text`, or NULL if it starts otherwise.
const char *after_prefix(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool is_listed(const char *text, const char *const *null_terminated);
#define IS_ONE_OF(text, ...) is_listed(text, (const char *const[]){__VA_ARGS__, NULL})
