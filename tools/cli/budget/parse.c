// Reads budgets: one limit to a line, as a key, a separator and an amount.
#include "budget/budget.h"

#include "budget/quantity.h"
#include "support/message.h"

#include <string.h>

enum { MAX_LIMITS = 1000, MAX_LINE_BYTES = 1000 };

// The grammar of a line. Every separator means "at most", but for a lone "<".
static const char line_grammar[] = "^[\\s\"]*+"
                                   "(?<key>[^\\s\"<>=\u2264:,;#]++)[\\s\"]*+"
                                   "(?<below><(?!=))?+[\\s\"'<=\u2264:,;]*+"
                                   "(?<amount>[^>#][^#]*?)[\\s\"',;]*+"
                                   "(?:#.*)?$";

struct short_text limit_name(const struct limit *limit) {
  return limit->part < 0
             ? short_text("%s", limit->key->name)
             : short_text("%s.%s", limit->key->name, limit->key->part_name(limit->part));
}

static const struct budget_key *find_key(const char *name, const char *source, GError **error) {
  g_autoptr(GString) choices = g_string_new(NULL);
  for (size_t i = 0; i < budget_key_count; i++) {
    if (g_ascii_strcasecmp(name, budget_keys[i].name) == 0)
      return &budget_keys[i];
    g_string_append_printf(choices, "%s%s", i ? ", " : "", budget_keys[i].name);
  }
  set_error(error, "%s: '%s' is not a key; choose one of %s", source, name, choices->str);
  return NULL;
}

// Sets the limit's key and part from a word such as peak.device, in any case and with _ for -.
static bool parse_key(struct limit *limit, char *word, const char *source, GError **error) {
  g_auto(GStrv) names = g_strsplit(g_strdelimit(word, "_", '-'), ".", 2);
  const struct budget_key *key = find_key(names[0], source, error);
  *limit = (struct limit){.key = key, .part = -1};
  if (!key || !names[1])
    return key != NULL;
  g_autoptr(GString) choices = g_string_new(key->name);
  for (int i = 0; key->part_name && key->part_name(i); i++) {
    if (g_ascii_strcasecmp(names[1], key->part_name(i)) == 0) {
      limit->part = i;
      return true;
    }
    g_string_append_printf(choices, ", %s.%s", key->name, key->part_name(i));
  }
  return set_error(error, "%s: '%s' is not a key; choose one of %s", source, word, choices->str);
}

bool budget_parse_line(GArray *limits, const char *source, const char *line, GError **error) {
  if (strlen(line) > MAX_LINE_BYTES || limits->len == MAX_LIMITS)
    return set_error(error, "%s: past the limit of %d lines of %d bytes; is it the right file?",
                     source, MAX_LIMITS, MAX_LINE_BYTES);
  static GRegex *grammar;
  if (!grammar)
    grammar = g_regex_new(line_grammar, 0, 0, NULL);
  g_autofree char *text = g_utf8_make_valid(line, -1);
  g_autoptr(GMatchInfo) match = NULL;
  if (!g_regex_match(grammar, text, 0, &match))
    return set_error(error, "%s: expected KEY <= AMOUNT, such as peak.device <= 2 GiB", source);
  g_autofree char *key = g_match_info_fetch_named(match, "key");
  g_autofree char *below = g_match_info_fetch_named(match, "below");
  g_autofree char *amount = g_match_info_fetch_named(match, "amount");

  struct limit limit;
  if (!parse_key(&limit, key, source, error))
    return false;
  const char *problem =
      limit.key->in_bytes ? parse_bytes(amount, &limit.most) : parse_count(amount, &limit.most);
  if (problem)
    return set_error(error, "%s: '%s' %s", source, amount, problem);
  if (*below && limit.most == 0)
    return set_error(error, "%s: nothing is below 0; write <= 0", source);
  if (*below)
    limit.most--;
  g_array_append_val(limits, limit);
  return true;
}

bool budget_parse(GArray *limits, const char *name, char **lines, GError **error) {
  size_t known = limits->len;
  for (size_t i = 0; lines[i]; i++) {
    bool is_empty = strspn(lines[i], " ,;\"") == strlen(lines[i]);
    if (is_empty)
      continue;
    g_autofree char *source = g_strdup_printf("%s:%zu", name, i + 1);
    if (!budget_parse_line(limits, source, lines[i], error))
      return false;
  }
  if (limits->len == known)
    return set_error(error, "%s: sets no limit; write a line such as peak <= 2 GiB", name);
  return true;
}
