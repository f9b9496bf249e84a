// Lists of command-line arguments, and the small string helpers of the driver.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `items` ends in NULL once anything was added. The driver ends in exec, so nothing is freed.
typedef struct {
  const char **items;
  size_t count;
} args_t;

void args_push(args_t *args, const char *arg);
void args_push_all(args_t *args, const char *const *null_terminated);
#define ARGS_ADD(args, ...) args_push_all(args, (const char *const[]){__VA_ARGS__, NULL})

// Adds `arg`, or the arguments in the response file that it names as @FILE.
void args_push_expanded(args_t *args, const char *arg);

// Returns "@FILE" for a response file that holds `args` and is gone when the compiler ends.
const char *args_to_response_file(const args_t *args);

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void diagnose(const char *severity, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *formatted(const char *format, ...) __attribute__((format(printf, 1, 2)));

// Returns what follows `prefix` in `text`, or NULL if it starts otherwise.
const char *after_prefix(const char *text, const char *prefix);
bool ends_with(const char *text, const char *suffix);
bool is_listed(const char *text, const char *const *null_terminated);
#define IS_ONE_OF(text, ...) is_listed(text, (const char *const[]){__VA_ARGS__, NULL})

bool file_exists(const char *path);
