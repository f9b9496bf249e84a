// The syntax of MEMPROF_OPTIONS. It depends on nothing else in the runtime.
#include "options/option_syntax.h"

#include "base/compiler.h"

#include <string.h>
#include <strings.h>

#define SEPARATORS ":, \t\r\n"
#define BLANKS " \t"

static struct span take_until(const char **cursor, const char *stops) {
  struct span span = {*cursor, strcspn(*cursor, stops)};
  *cursor += span.length;
  return span;
}

enum option_token option_next(const char **cursor, struct span *name, struct span *value) {
  *cursor += strspn(*cursor, SEPARATORS);
  if (!**cursor)
    return OPTION_END;
  *name = take_until(cursor, "=" SEPARATORS);
  *value = (struct span){"", 0};

  size_t blanks = strspn(*cursor, BLANKS);
  if ((*cursor)[blanks] != '=')
    return OPTION_NO_VALUE;
  *cursor += blanks + 1;
  // `a = 1` is one option, but `a= b=1` is two.
  if (blanks)
    *cursor += strspn(*cursor, BLANKS);

  if (**cursor != '"' && **cursor != '\'') {
    *value = take_until(cursor, SEPARATORS);
    return OPTION_PAIR;
  }
  const char quote[] = {**cursor, '\0'};
  *cursor += 1;
  *value = take_until(cursor, quote);
  if (!**cursor)
    return OPTION_OPEN_QUOTE;
  *cursor += 1;
  return OPTION_PAIR;
}

bool span_is(struct span span, const char *text) {
  return strlen(text) == span.length && strncasecmp(span.text, text, span.length) == 0;
}

bool span_to_bool(struct span span, bool *result) {
  static const char *const words[][2] = {
      {"0", "1"}, {"false", "true"}, {"no", "yes"}, {"off", "on"}};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
    if (span_is(span, words[i][0]) || span_is(span, words[i][1])) {
      *result = span_is(span, words[i][1]);
      return true;
    }
  }
  return false;
}

bool span_to_number(struct span span, uint64_t *result) {
  uint64_t number = 0;
  for (size_t i = 0; i < span.length; i++) {
    unsigned digit = (unsigned)span.text[i] - '0';
    if (digit > 9 || __builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, digit, &number))
      return false;
  }
  if (span.length)
    *result = number;
  return span.length;
}
