// Reads amounts as people type them: 1.5 GiB, 512M, 1,000,000, 2e9.
#include "budget/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t count_digits(const char *text) {
  return strspn(text, G_CSET_DIGITS);
}

// Copies the number without its thousands separators, and returns what follows it.
static const char *copy_number(const char *text, GString *number) {
  size_t length = count_digits(text);
  bool may_be_grouped = length && length <= 3 && *text != '0';
  g_string_append_len(number, text, length);
  for (text += length;
       may_be_grouped && *text && strchr(",_' ", *text) && count_digits(text + 1) == 3; text += 4)
    g_string_append_len(number, text + 1, 3);
  const char *rest = text;
  if (*rest == '.' && count_digits(rest + 1))
    rest += 1 + count_digits(rest + 1);
  size_t exponent_at = 1 + (*rest && rest[1] == '+');
  if (g_ascii_tolower(*rest) == 'e' && count_digits(rest + exponent_at))
    rest += exponent_at + count_digits(rest + exponent_at);
  g_string_append_len(number, text, rest - text);
  return rest + strspn(rest, " ");
}

// A bare letter is binary, as in Slurm's --mem=4G. Returns 0 for what is no unit.
static long double unit_bytes(const char *unit) {
  static const char prefixes[] = "kmgtp";
  g_autofree char *lower = g_ascii_strdown(unit, -1);
  if (g_strv_contains((const char *const[]){"", "b", "byte", "bytes", NULL}, lower))
    return 1;
  const char *prefix = strchr(prefixes, *lower), *rest = lower + 1;
  bool is_decimal = g_str_equal(rest, "b");
  if (!prefix || !(is_decimal || g_strv_contains((const char *const[]){"", "i", "ib", NULL}, rest)))
    return 0;
  return powl(is_decimal ? 1000 : 1024, prefix - prefixes + 1);
}

const char *parse_quantity(const char *text, bool in_bytes, uint64_t *result) {
  g_autoptr(GString) number = g_string_new(NULL);
  const char *unit = copy_number(text + (*text == '+'), number);
  if (!strpbrk(number->str, G_CSET_DIGITS) || g_ascii_isalpha(*number->str))
    return in_bytes ? "is not an amount; write one such as 0, 4096 or 1.5 GiB"
                    : "is not a count; write one such as 0 or 1000";
  if (*unit == ',' || *unit == '.' || g_ascii_isdigit(*unit))
    return "is ambiguous; use a point before decimals, and commas only between thousands";
  long double scale = unit_bytes(unit);
  if (*unit && !in_bytes)
    return "is a count here, so it takes no unit";
  if (scale == 0)
    return "has an unknown unit; use B, KiB, MiB, GiB, TiB, or KB, MB, GB, TB";
  const char *point = strchr(number->str, '.');
  long double value = strtold(number->str, NULL) * scale;
  if (scale == 1 && point && !strpbrk(point, "eE") &&
      (count_digits(point + 1) == 3 || value != floorl(value)))
    return "is not plainly a whole number; leave out the point, or add a unit";
  if (value >= 0x1p64L - 0.5L)
    return "is too large; the limit is 2^64 - 1";
  *result = roundl(value);
  return NULL;
}
