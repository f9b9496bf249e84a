// Lists of command-line arguments, and the driver's messages and string helpers.
#include "args.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_line(const char *severity, const char *format, va_list values) {
  fprintf(stderr, "%s: %s: ", program_invocation_short_name, severity);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
}

void fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_line("error", format, values);
  va_end(values);
  exit(1);
}

void diagnose(const char *severity, const char *format, ...) {
  va_list values;
  va_start(values, format);
  print_line(severity, format, values);
  va_end(values);
}

char *formatted(const char *format, ...) {
  char *text;
  va_list values;
  va_start(values, format);
  int length = vasprintf(&text, format, values);
  va_end(values);
  if (length < 0)
    fail("out of memory");
  return text;
}

const char *after_prefix(const char *text, const char *prefix) {
  size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool is_listed(const char *text, const char *const *null_terminated) {
  for (; *null_terminated; ++null_terminated)
    if (strcmp(text, *null_terminated) == 0)
      return true;
  return false;
}

void args_push(struct args *args, const char *arg) {
  // The room doubles whenever the count is a power of two.
  if ((args->count & (args->count - 1)) == 0) {
    const char **items = reallocarray(args->items, 2 * args->count + 2, sizeof *items);
    if (!items)
      fail("out of memory");
    args->items = items;
  }
  args->items[args->count++] = arg;
  args->items[args->count] = NULL;
}

void args_push_all(struct args *args, const char *const *null_terminated) {
  for (; null_terminated && *null_terminated; ++null_terminated)
    args_push(args, *null_terminated);
}

bool args_contain(const struct args *args, const char *arg) {
  return args->items && is_listed(arg, args->items);
}

void args_push_split(struct args *args, const char *list, char separator) {
  while (list && *list) {
    const char *end = strchrnul(list, separator);
    if (end > list)
      args_push(args, formatted("%.*s", (int)(end - list), list));
    list = *end ? end + 1 : end;
  }
}
