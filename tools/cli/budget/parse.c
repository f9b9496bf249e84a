// Reads budgets. A line may be written as in an INI, YAML or CSV file: the key and the amount are
// parted by <=, <, =, a colon, a comma, a semicolon or blanks.
#include "budget/budget.h"

#include "budget/quantity.h"
#include "support/message.h"

#include <string.h>

enum { MAX_LIMITS = 1000, MAX_LINE_BYTES = 1000 };

struct short_text limit_name(const struct limit *limit) {
  return limit->part < 0
             ? short_text("%s", limit->key->name)
             : short_text("%s.%s", limit->key->name, limit->key->part_name(limit->part));
}

static bool find_key(struct limit *limit, char *word, const char *place, GError **error) {
  char *part = strchr(g_strdelimit(word, "_", '-'), '.');
  if (part)
    *part++ = 0;
  g_autoptr(GString) choices = g_string_new(NULL);
  for (size_t i = 0; i < budget_key_count && !limit->key; i++) {
    g_string_append_printf(choices, "%s%s", i ? ", " : "", budget_keys[i].name);
    limit->key = g_ascii_strcasecmp(word, budget_keys[i].name) ? NULL : &budget_keys[i];
  }
  if (!limit->key) {
    set_error(error, "%s: '%s' is not a key; choose one of %s", place, word, choices->str);
    return false;
  }
  g_string_assign(choices, limit->key->name);
  for (int i = 0; part && limit->key->part_name && limit->key->part_name(i); i++) {
    g_string_append_printf(choices, ", %s.%s", limit->key->name, limit->key->part_name(i));
    limit->part = g_ascii_strcasecmp(part, limit->key->part_name(i)) ? limit->part : i;
  }
  return !part || limit->part >= 0 ||
         set_error(error, "%s: '%s.%s' is not a key; choose one of %s", place, word, part,
                   choices->str);
}

// Takes off a comment, and the quotes and closing punctuation of other formats.
static char *bare_line(const char *line) {
  GString *text = g_string_new_len(line, strcspn(line, "#"));
  g_string_replace(text, "\"", " ", 0);
  g_string_replace(text, "\u2264", "<=", 0);
  while (text->len && strchr(" ,;'", text->str[text->len - 1]))
    g_string_truncate(text, text->len - 1);
  return g_strstrip(g_string_free(text, false));
}

bool budget_parse_line(GArray *limits, const char *place, const char *line, GError **error) {
  if (strlen(line) > MAX_LINE_BYTES || limits->len == MAX_LIMITS)
    return set_error(error, "%s: past the limit of %d lines of %d bytes; is it the right file?",
                     place, MAX_LIMITS, MAX_LINE_BYTES);
  g_autofree char *text = bare_line(line);
  char *end = text + strcspn(text, " <>=:,;"), *amount = end + strspn(end, " ");
  bool is_strict = amount[0] == '<' && amount[1] != '=';
  amount += strspn(amount, " <=:,;'");
  if (!*amount || *amount == '>' || end == text)
    return set_error(error, "%s: expected KEY <= AMOUNT, such as peak.device <= 2 GiB", place);
  *end = 0;
  struct limit limit = {.part = -1};
  if (!find_key(&limit, text, place, error))
    return false;
  const char *problem = parse_quantity(amount, limit.key->in_bytes, &limit.most);
  if (problem)
    return set_error(error, "%s: '%s' %s", place, amount, problem);
  if (is_strict && !limit.most--)
    return set_error(error, "%s: nothing is below 0; write <= 0", place);
  g_array_append_val(limits, limit);
  return true;
}

bool budget_parse(GArray *limits, const char *name, char **lines, GError **error) {
  size_t known = limits->len;
  for (size_t i = 0; lines[i]; i++) {
    if (!lines[i][strspn(lines[i], " ,;\"")])
      continue;
    g_autofree char *place = g_strdup_printf("%s:%zu", name, i + 1);
    if (!budget_parse_line(limits, place, lines[i], error))
      return false;
  }
  return limits->len > known ||
         set_error(error, "%s: sets no limit; write a line such as peak <= 2 GiB", name);
}
