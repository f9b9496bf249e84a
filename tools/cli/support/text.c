// Text for people: units, colour, and users' strings made safe for a terminal.
#include "support/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct short_text short_text(const char *format, ...) {
  struct short_text result;
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  g_strlcpy(result.text, text, sizeof result.text);
  return result;
}

static struct short_text three_digits(double value, const char *unit) {
  int decimals = 0;
  if (fabs(value) < 9.995)
    decimals = 2;
  else if (fabs(value) < 99.95)
    decimals = 1;
  return short_text("%.*f %s", decimals, value, unit);
}

struct short_text human_bytes(double bytes) {
  static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; fabs(bytes) >= 1024 && unit + 1 < G_N_ELEMENTS(units); unit++)
    bytes /= 1024;
  return unit ? three_digits(bytes, units[unit]) : short_text("%.4g B", bytes);
}

struct short_text human_duration(uint64_t ns) {
  if (ns && ns < 100000)
    return three_digits(ns / 1e3, "us");
  return ns < 1000000000 ? three_digits(ns / 1e6, "ms") : three_digits(ns / 1e9, "s");
}

struct short_text grouped(uint64_t count) {
  if (count < 1000)
    return short_text("%" PRIu64, count);
  return short_text("%s,%03" PRIu64, grouped(count / 1000).text, count % 1000);
}

struct short_text grouped_real(double value) {
  if (fabs(value) < 1000 || fabs(value) >= 0x1p63)
    return short_text("%.4g", value);
  return short_text("%s%s", value < 0 ? "-" : "", grouped(llround(fabs(value))).text);
}

struct short_text counted(uint64_t count, const char *noun) {
  if (count == 1)
    return short_text("1 %s", noun);
  bool takes_es = g_str_has_suffix(noun, "s") || g_str_has_suffix(noun, "ch");
  return short_text("%s %s%s", grouped(count).text, noun, takes_es ? "es" : "s");
}

struct short_text counted_real(double count, const char *noun) {
  return short_text("%s %s%s", grouped_real(count).text, noun, count == 1 ? "" : "s");
}

struct short_text exact_bytes(uint64_t bytes) {
  if (bytes < 1024)
    return counted(bytes, "byte");
  return short_text("%s bytes (%s)", grouped(bytes).text, human_bytes(bytes).text);
}

struct short_text percent(double part, double whole) {
  if (whole == 0)
    return short_text("-");
  double share = 100 * part / whole;
  return share > 0 && share < 1 ? short_text("<1%%") : short_text("%.0f%%", share);
}

char *printable(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  GString *result = g_string_new(NULL);
  for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
    gunichar character = g_utf8_get_char(at);
    if (g_unichar_iscntrl(character))
      g_string_append_printf(result, "\\x%02x", character);
    else
      g_string_append_unichar(result, character);
  }
  return g_string_free(result, false);
}

char *shortened(const char *text, size_t width) {
  char *result = printable(text);
  if ((size_t)g_utf8_strlen(result, -1) > width)
    memcpy(g_utf8_offset_to_pointer(result, width - strlen("...")), "...", sizeof "...");
  return result;
}

static FILE *target;
static bool coloured;

void print_to(FILE *stream) {
  const char *no_color = getenv("NO_COLOR");
  target = stream;
  coloured =
      isatty(fileno(stream)) && !(no_color && *no_color) && g_strcmp0(getenv("TERM"), "dumb") != 0;
}

void print(enum style style, const char *format, ...) {
  static const char *const codes[] = {
      [BOLD] = "1", [DIM] = "2", [GOOD] = "32", [BAD] = "1;31", [LOCATION] = "36"};
  if (!target)
    print_to(stdout);
  g_autofree char *text = FORMAT_ARGUMENTS(format);
  size_t leading_breaks = strspn(format, "\n");
  bool ends_line = format[leading_breaks] && g_str_has_suffix(format, "\n");
  if (ends_line)
    text[strlen(text) - 1] = '\0';
  g_autofree char *line = printable(text + leading_breaks);

  fwrite(format, 1, leading_breaks, target);
  if (coloured && style != PLAIN)
    fprintf(target, "\033[%sm%s\033[0m", codes[style], line);
  else
    fputs(line, target);
  if (ends_line)
    fputc('\n', target);
}
