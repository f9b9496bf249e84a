// Lists of command-line arguments, read from and written to response files in clang's syntax.
#include "args.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty.h>

enum { MAX_RESPONSE_FILE_DEPTH = 64 };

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

void args_push_words(struct args *args, const char *text) {
  // buildargv makes one empty word of a blank text.
  if (text && text[strspn(text, " \t\n\v\f\r")])
    args_push_all(args, (const char *const *)buildargv(text));
}

static char *read_text(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return NULL;
  char *text = NULL;
  size_t room = 0;
  if (getdelim(&text, &room, 0, file) < 0) {
    free(text);
    text = ferror(file) ? NULL : formatted("%s", "");
  }
  fclose(file);
  return text;
}

// Not libiberty's expandargv, which reads no pipe and keeps a byte order mark; clang takes both.
static void push_expanded(struct args *args, const char *arg, int depth) {
  // As in clang, an @FILE that cannot be read is an ordinary argument.
  char *text = arg[0] == '@' ? read_text(arg + 1) : NULL;
  if (!text) {
    args_push(args, arg);
    return;
  }
  if (depth == MAX_RESPONSE_FILE_DEPTH)
    fail("response file '%s' includes itself; remove the inner '%s'", arg + 1, arg);
  const char *after_mark = after_prefix(text, "\xef\xbb\xbf");
  struct args words = {0};
  args_push_words(&words, after_mark ? after_mark : text);
  free(text);
  for (size_t i = 0; i < words.count; ++i)
    push_expanded(args, words.items[i], depth + 1);
}

void args_push_expanded(struct args *args, const char *arg) {
  push_expanded(args, arg, 0);
}

const char *args_to_response_file(const struct args *args) {
  int fd = memfd_create("arguments", 0);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  if (!file)
    fail("cannot make a response file: %s", strerror(errno));
  for (size_t i = 0; i < args->count; ++i) {
    fputc('"', file);
    for (const char *c = args->items[i]; *c; ++c)
      fprintf(file, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
    fputs("\"\n", file);
  }
  if (fflush(file) != 0)
    fail("cannot write a response file: %s", strerror(errno));
  // NOLINTNEXTLINE(clang-analyzer-unix.Stream): it stays open for the compiler.
  return formatted("@/proc/self/fd/%d", fd);
}
