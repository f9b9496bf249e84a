// libc's functions on bytes and strings. Each counts the ranges that it read and wrote.
#include "base/real_function.h"
#include "host/allocator.h"
#include "interpose/intercept.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <wchar.h>

// With its terminator, if that comes within `limit` bytes.
static size_t bounded_bytes(const char *text, size_t limit) {
  return min_u64(REAL(strnlen)(text, limit) + 1, limit);
}

static size_t through(const void *start, const void *last) {
  return (const char *)last - (const char *)start + 1;
}

// The bytes up to and including the first that differs, or that ends both strings.
static size_t compared_bytes(const char *a, const char *b, size_t limit, bool folds_case) {
  size_t i = 0;
  while (i < limit && a[i] &&
         (a[i] == b[i] || (folds_case && tolower((uint8_t)a[i]) == tolower((uint8_t)b[i]))))
    i++;
  return min_u64(i + 1, limit);
}

// NOLINTBEGIN(bugprone-unsafe-functions): programs still call the old ones.
#define COPIES READS(from, bytes), WRITES(to, bytes)
#define COPY(name)                                                                                 \
  INTERCEPT_BEFORE(void *, name, (void *to, const void *from, size_t bytes), (to, from, bytes),    \
                   COPIES)                                                                         \
  INTERCEPT_BEFORE(void *, __##name##_chk,                                                         \
                   (void *to, const void *from, size_t bytes, size_t room),                        \
                   (to, from, bytes, room), COPIES)
COPY(memcpy)
COPY(memmove)
COPY(mempcpy)
INTERCEPT_BEFORE(void, bcopy, (const void *from, void *to, size_t bytes), (from, to, bytes), COPIES)
INTERCEPT_BEFORE(void *, memset, (void *to, int byte, size_t bytes), (to, byte, bytes),
                 WRITES(to, bytes))
INTERCEPT_BEFORE(void *, __memset_chk, (void *to, int byte, size_t bytes, size_t room),
                 (to, byte, bytes, room), WRITES(to, bytes))
INTERCEPT_BEFORE(void, bzero, (void *to, size_t bytes), (to, bytes), WRITES(to, bytes))
INTERCEPT_BEFORE(void, explicit_bzero, (void *to, size_t bytes), (to, bytes), WRITES(to, bytes))

// What instrumented code calls in place of the compiler's intrinsics.
EXPORT void *__gpu_memprof_memcpy(void *, const void *, size_t) __attribute__((alias("memcpy")));
EXPORT void *__gpu_memprof_memmove(void *, const void *, size_t) __attribute__((alias("memmove")));
EXPORT void *__gpu_memprof_memset(void *, int, size_t) __attribute__((alias("memset")));

#define COMPARE_BYTES(name)                                                                        \
  INTERCEPT_BEFORE(int, name, (const void *a, const void *b, size_t bytes), (a, b, bytes),         \
                   READS(a, bytes), READS(b, bytes))
COMPARE_BYTES(memcmp)
COMPARE_BYTES(bcmp)
// NOLINTEND(bugprone-unsafe-functions)

INTERCEPT(void *, memchr, (const void *from, int byte, size_t bytes), (from, byte, bytes),
          READS(from, result ? through(from, result) : bytes))
INTERCEPT(void *, memrchr, (const void *from, int byte, size_t bytes), (from, byte, bytes),
          READS(result ? result : from, result ? bytes + 1 - through(from, result) : bytes))
INTERCEPT(void *, memmem, (const void *from, size_t bytes, const void *part, size_t part_bytes),
          (from, bytes, part, part_bytes),
          READS(from, result ? through(from, result) - 1 + part_bytes : bytes),
          READS(part, part_bytes))

INTERCEPT(size_t, strlen, (const char *text), (text), READS(text, result + 1))
INTERCEPT(size_t, strnlen, (const char *text, size_t limit), (text, limit),
          READS(text, min_u64(result + 1, limit)))
INTERCEPT(size_t, wcslen, (const wchar_t *text), (text), READS(text, (result + 1) * sizeof *text))

#define COPY_STRING(name, ...)                                                                     \
  INTERCEPT_BEFORE(char *, name, (char *to, const char *from), (to, from), __VA_ARGS__)            \
  INTERCEPT_BEFORE(char *, __##name##_chk, (char *to, const char *from, size_t room),              \
                   (to, from, room), __VA_ARGS__)
COPY_STRING(strcpy, size_t bytes = string_bytes(from); COPIES)
COPY_STRING(stpcpy, size_t bytes = string_bytes(from); COPIES)
COPY_STRING(strcat, size_t kept = string_bytes(to) - 1, bytes = string_bytes(from);
            READS(to, kept), READS(from, bytes), WRITES(to + kept, bytes))

#define COPY_BOUNDED(name, ...)                                                                    \
  INTERCEPT_BEFORE(char *, name, (char *to, const char *from, size_t limit), (to, from, limit),    \
                   READS(from, bounded_bytes(from, limit));                                        \
                   __VA_ARGS__)                                                                    \
  INTERCEPT_BEFORE(char *, __##name##_chk,                                                         \
                   (char *to, const char *from, size_t limit, size_t room),                        \
                   (to, from, limit, room), READS(from, bounded_bytes(from, limit));               \
                   __VA_ARGS__)
COPY_BOUNDED(strncpy, WRITES(to, limit))
COPY_BOUNDED(stpncpy, WRITES(to, limit))
COPY_BOUNDED(strncat, size_t kept = string_bytes(to) - 1;
             READS(to, kept), WRITES(to + kept, REAL(strnlen)(from, limit) + 1))

#define COMPARED(limit, folds_case)                                                                \
  size_t bytes = result ? compared_bytes(a, b, limit, folds_case) : bounded_bytes(a, limit);       \
  READS(a, bytes), READS(b, bytes)
INTERCEPT(int, strcmp, (const char *a, const char *b), (a, b), COMPARED(PTRDIFF_MAX, false))
INTERCEPT(int, strcasecmp, (const char *a, const char *b), (a, b), COMPARED(PTRDIFF_MAX, true))
INTERCEPT(int, strncmp, (const char *a, const char *b, size_t limit), (a, b, limit),
          COMPARED(limit, false))
INTERCEPT(int, strncasecmp, (const char *a, const char *b, size_t limit), (a, b, limit),
          COMPARED(limit, true))

#define SEARCHED READS(text, result ? through(text, result) : string_bytes(text))
INTERCEPT(char *, strchr, (const char *text, int byte), (text, byte), SEARCHED)
INTERCEPT(char *, strchrnul, (const char *text, int byte), (text, byte), SEARCHED)
INTERCEPT(char *, strrchr, (const char *text, int byte), (text, byte), READS_STRING(text))
INTERCEPT(char *, strpbrk, (const char *text, const char *set), (text, set), SEARCHED,
          READS_STRING(set))

#define SPAN(name)                                                                                 \
  INTERCEPT(size_t, name, (const char *text, const char *set), (text, set),                        \
            READS(text, result + 1), READS_STRING(set))
SPAN(strspn)
SPAN(strcspn)

#define FIND_STRING(name)                                                                          \
  INTERCEPT(char *, name, (const char *text, const char *part), (text, part),                      \
            READS(text, result ? result - text + string_bytes(part) - 1 : string_bytes(text)),     \
            READS_STRING(part))
FIND_STRING(strstr)
FIND_STRING(strcasestr)

// Each reads the number and the byte that ends it.
#define PARSE(type, name, parameters, ...)                                                         \
  EXPORT type name parameters {                                                                    \
    char *stop = (char *)text;                                                                     \
    type result = REAL(name)(text, end ? end : &stop __VA_OPT__(, ) __VA_ARGS__);                  \
    if (counts_ranges())                                                                           \
      READS(text, through(text, end && is_valid_base(0 __VA_OPT__(+) __VA_ARGS__) ? *end : stop)); \
    return result;                                                                                 \
  }
#define PARSE_INTEGER(type, name) PARSE(type, name, (const char *text, char **end, int base), base)

static bool is_valid_base(int base) {
  return base == 0 || (base >= 2 && base <= 36);
}

PARSE_INTEGER(long, strtol)
PARSE_INTEGER(long long, strtoll)
PARSE_INTEGER(unsigned long, strtoul)
PARSE_INTEGER(unsigned long long, strtoull)
PARSE(double, strtod, (const char *text, char **end))
PARSE(float, strtof, (const char *text, char **end))

#define PARSE_DECIMAL(type, name)                                                                  \
  EXPORT type name(const char *text) {                                                             \
    char *stop;                                                                                    \
    type result = (type)REAL(strtoll)(text, &stop, 10);                                            \
    if (counts_ranges())                                                                           \
      READS(text, through(text, stop));                                                            \
    return result;                                                                                 \
  }
PARSE_DECIMAL(int, atoi)
PARSE_DECIMAL(long, atol)
PARSE_DECIMAL(long long, atoll)

// As with calloc, filling the new block is part of making it.
static char *duplicate(const struct call_site *site, const char *text, size_t length) {
  char *copy = owns_malloc() ? allocate(site, length + 1, 0, false) : malloc(length + 1);
  if (copy)
    *(char *)REAL(mempcpy)(copy, text, length) = '\0';
  return copy;
}

EXPORT char *strdup(const char *text) {
  size_t bytes = string_bytes(text);
  if (counts_ranges())
    READS(text, bytes);
  return duplicate(CALL_SITE("strdup"), text, bytes - 1);
}

EXPORT char *strndup(const char *text, size_t limit) {
  if (counts_ranges())
    READS(text, bounded_bytes(text, limit));
  return duplicate(CALL_SITE("strndup"), text, REAL(strnlen)(text, limit));
}
