// Reads amounts as people type them: 1.5 GiB, 512M, 1,000,000, 2e9.
#include "budget/quantity.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define GROUP_MARKS ",_' "

// The grammar of an amount. Digits may be grouped only in threes, and the decimal mark is a point.
static const char amount_grammar[] =
    "^\\+?(?=\\.?[0-9])"
    "(?<number>(?:[1-9][0-9]{0,2}(?:[" GROUP_MARKS "][0-9]{3}(?![0-9]))+|[0-9]*)"
    "(?:\\.[0-9]+)?(?:[eE]\\+?[0-9]+)?)"
    " *(?<unit>.*)$";

static const char ambiguous[] =
    "is ambiguous; use a point before decimals, and commas only between thousands";

// Sets two new strings: the number without its group marks, and all that follows it.
static bool split_amount(const char *text, char **number, char **unit) {
  static GRegex *grammar;
  if (!grammar)
    grammar = g_regex_new(amount_grammar, 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(grammar, text, 0, &match))
    return false;
  g_autofree char *grouped = g_match_info_fetch_named(match, "number");
  g_auto(GStrv) groups = g_strsplit_set(grouped, GROUP_MARKS, -1);
  *number = g_strjoinv("", groups);
  *unit = g_match_info_fetch_named(match, "unit");
  return true;
}

// As in "1,5 GiB", where the grammar takes "1" and leaves ",5 GiB".
static bool continues_number(const char *unit) {
  return *unit == ',' || *unit == '.' || g_ascii_isdigit(*unit);
}

// A bare letter is binary, as in Slurm's --mem=4G. Returns 0 for an unknown unit.
static long double unit_bytes(const char *unit) {
  static const char prefixes[] = "kmgtp";
  g_autofree char *lower = g_ascii_strdown(unit, -1);
  if (g_strv_contains((const char *const[]){"", "b", "byte", "bytes", NULL}, lower))
    return 1;
  const char *prefix = strchr(prefixes, *lower), *rest = lower + 1;
  bool is_decimal = g_str_equal(rest, "b");
  bool is_binary = g_strv_contains((const char *const[]){"", "i", "ib", NULL}, rest);
  if (!prefix || !(is_decimal || is_binary))
    return 0;
  return powl(is_decimal ? 1000 : 1024, prefix - prefixes + 1);
}

// Without a unit, a fraction is refused; so is "1.000", which is a thousand in much of the world.
static const char *to_integer(const char *number, long double scale, uint64_t *result) {
  const char *point = strchr(number, '.');
  long double value = strtold(number, NULL) * scale;
  if (scale == 1 && point && !strpbrk(point, "eE") &&
      (strlen(point + 1) == 3 || value != floorl(value)))
    return "is not plainly a whole number; leave out the point, or add a unit";
  if (value >= 0x1p64L - 0.5L)
    return "is too large; the limit is 2^64 - 1";
  *result = roundl(value);
  return NULL;
}

const char *parse_bytes(const char *text, uint64_t *bytes) {
  g_autofree char *number = NULL, *unit = NULL;
  if (!split_amount(text, &number, &unit))
    return "is not an amount; write one such as 0, 4096 or 1.5 GiB";
  if (continues_number(unit))
    return ambiguous;
  if (unit_bytes(unit) == 0)
    return "has an unknown unit; use B, KiB, MiB, GiB, TiB, or KB, MB, GB, TB";
  return to_integer(number, unit_bytes(unit), bytes);
}

const char *parse_count(const char *text, uint64_t *count) {
  g_autofree char *number = NULL, *unit = NULL;
  if (!split_amount(text, &number, &unit))
    return "is not a count; write one such as 0 or 1000";
  if (continues_number(unit))
    return ambiguous;
  if (*unit)
    return "is a count here, so it takes no unit";
  return to_integer(number, 1, count);
}
