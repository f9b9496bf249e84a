// The printf family. A call reads its format and the strings that it prints, and may fill a buffer.
#include "interpose/intercept.h"

#include <stdarg.h>
#include <stdio.h>

int __vprintf_chk(int flag, const char *format, va_list arguments);
int __vfprintf_chk(FILE *file, int flag, const char *format, va_list arguments);
int __vsprintf_chk(char *to, int flag, size_t room, const char *format, va_list arguments);
int __vsnprintf_chk(char *to, size_t limit, int flag, size_t room, const char *format,
                    va_list arguments);

static bool is_one_of(char letter, const char *set) {
  while (*set && *set != letter)
    set++;
  return *set;
}

static int read_number(const char **at, va_list *arguments) {
  if (**at == '*') {
    *at += 1;
    return va_arg(*arguments, int);
  }
  unsigned number = 0;
  for (; **at >= '0' && **at <= '9'; ++*at)
    number = 10 * number + (**at - '0');
  return (int)number;
}

static long double skip_real(va_list *arguments, bool is_long) {
  if (is_long)
    return va_arg(*arguments, long double);
  return va_arg(*arguments, double);
}

// Moves to the next %s and returns its argument and its bytes. It gives up at a conversion that it
// does not know, such as a numbered one, since the arguments could then not be told apart.
static bool next_string(const char **format, va_list *arguments, const char **text, size_t *bytes) {
  for (const char *at = *format; *at;) {
    bool starts_conversion = *at == '%';
    at++;
    if (!starts_conversion)
      continue;
    while (is_one_of(*at, "#0- +'I"))
      at++;
    read_number(&at, arguments);
    int precision = -1;
    if (*at == '.') {
      at++;
      precision = read_number(&at, arguments);
    }
    char size = 0;
    for (; is_one_of(*at, "hlLqjzZt"); at++)
      size = (char)(size == 'l' && *at == 'l' ? 'L' : *at);
    char conversion = *at++;
    if (conversion == 's' && !size) {
      *format = at;
      *text = va_arg(*arguments, const char *);
      *bytes = !*text          ? 0
               : precision < 0 ? string_bytes(*text)
                               : min_u64(REAL(strnlen)(*text, precision) + 1, precision);
      return true;
    }
    // On x86-64 every integer and pointer takes one word.
    if (is_one_of(conversion, "diouxXbBcCsSpn"))
      va_arg(*arguments, uintptr_t);
    else if (is_one_of(conversion, "aAeEfFgG"))
      skip_real(arguments, size == 'L' || size == 'q');
    else if (!is_one_of(conversion, "%m"))
      break;
  }
  return false;
}

ALWAYS_INLINE void count_format(const char *format, va_list given) {
  if (!counts_ranges() || !format)
    return;
  va_list arguments;
  va_copy(arguments, given);
  READS_STRING(format);
  const char *text;
  for (size_t bytes; next_string(&format, &arguments, &text, &bytes);)
    READS(text, bytes);
  va_end(arguments);
}

#define UNWRAP(...) __VA_ARGS__

// Defines the function with a va_list and the one with an ellipsis.
#define PRINTF(name, list_name, parameters, leading, to, limit)                                    \
  EXPORT int list_name(UNWRAP parameters, va_list arguments) {                                     \
    count_format(format, arguments);                                                               \
    int result = REAL(list_name)(UNWRAP leading, arguments);                                       \
    if (result >= 0 && counts_ranges())                                                            \
      WRITES(to, min_u64(result + 1L, limit));                                                     \
    return result;                                                                                 \
  }                                                                                                \
  EXPORT int name(UNWRAP parameters, ...) {                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int result = list_name(UNWRAP leading, arguments);                                             \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }

PRINTF(printf, vprintf, (const char *format), (format), NULL, 0)
PRINTF(fprintf, vfprintf, (FILE * file, const char *format), (file, format), NULL, 0)
PRINTF(dprintf, vdprintf, (int fd, const char *format), (fd, format), NULL, 0)
PRINTF(sprintf, vsprintf, (char *to, const char *format), (to, format), to, SIZE_MAX)
PRINTF(snprintf, vsnprintf, (char *to, size_t limit, const char *format), (to, limit, format), to,
       limit)
PRINTF(__printf_chk, __vprintf_chk, (int flag, const char *format), (flag, format), NULL, 0)
PRINTF(__fprintf_chk, __vfprintf_chk, (FILE * file, int flag, const char *format),
       (file, flag, format), NULL, 0)
PRINTF(__sprintf_chk, __vsprintf_chk, (char *to, int flag, size_t room, const char *format),
       (to, flag, room, format), to, SIZE_MAX)
PRINTF(__snprintf_chk, __vsnprintf_chk,
       (char *to, size_t limit, int flag, size_t room, const char *format),
       (to, limit, flag, room, format), to, limit)
