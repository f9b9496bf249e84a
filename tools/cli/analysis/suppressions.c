// Reads suppression files, and applies them. A pattern of LeakSanitizer's matches anywhere in a name; '*' stands
// for any text, and '^' and '$' tie it to the start and the end.
#include "analysis/suppressions.h"

#include "analysis/valgrind_rules.h"
#include "support/lines.h"
#include "support/message.h"

#include <fnmatch.h>
#include <string.h>

enum { MAX_RULES = 10000, MAX_PATTERN_BYTES = 4096 };

struct suppressions {
  GPtrArray *globs;       // For fnmatch.
  GArray *valgrind_rules; // struct valgrind_rule
};

struct suppressions *suppressions_new(void) {
  struct suppressions *suppressions = g_new(struct suppressions, 1);
  suppressions->globs = g_ptr_array_new_with_free_func(g_free);
  suppressions->valgrind_rules = NEW_ARRAY(struct valgrind_rule);
  g_array_set_clear_func(suppressions->valgrind_rules, valgrind_rule_clear);
  return suppressions;
}

void suppressions_free(struct suppressions *suppressions) {
  g_ptr_array_unref(suppressions->globs);
  g_array_unref(suppressions->valgrind_rules);
  g_free(suppressions);
}

static char *glob_of(const char *pattern) {
  bool at_start = *pattern == '^', at_end = g_str_has_suffix(pattern, "$");
  GString *glob = g_string_new(at_start ? "" : "*");
  for (size_t i = at_start, end = strlen(pattern) - at_end; i < end; i++) {
    if (strchr("?[\\", pattern[i]))
      g_string_append_c(glob, '\\');
    g_string_append_c(glob, pattern[i]);
  }
  return g_string_free(g_string_append(glob, at_end ? "" : "*"), false);
}

// A '#' inside a word is part of a name, as in {lambda()#1}.
static void cut_comment(char *text) {
  char *comment = strstr(text, " #");
  if (comment)
    *comment = 0;
}

static const char *add_rule(struct suppressions *suppressions, char *line) {
  if (*line == '{')
    return "in Valgrind's syntax, { stands on a line of its own";
  cut_comment(line);
  char *colon = strchr(line, ':');
  if (colon)
    *colon = 0;
  if (!colon || g_ascii_strcasecmp(g_strstrip(line), "leak") != 0)
    return "expected leak:PATTERN, where PATTERN is part of a function, file or library name";
  const char *pattern = g_strstrip(colon + 1);
  if (!*pattern)
    return "the pattern is empty; write part of a function, file or library name after leak:";
  if (strlen(pattern) > MAX_PATTERN_BYTES)
    return "the pattern is longer than the limit of 4096 bytes; shorten it with *";
  g_ptr_array_add(suppressions->globs, glob_of(pattern));
  return NULL;
}

static const char *add_valgrind_rule(struct suppressions *suppressions, char **lines, size_t *at) {
  struct valgrind_rule rule;
  const char *problem = valgrind_rule_parse(&rule, lines, at);
  if (!problem && rule.kinds)
    g_array_append_val(suppressions->valgrind_rules, rule);
  else
    valgrind_rule_clear(&rule);
  return problem;
}

// Leaves `*at` at the rule's last line.
static const char *add_any_rule(struct suppressions *suppressions, char **lines, size_t *at) {
  if (suppressions->globs->len + suppressions->valgrind_rules->len == MAX_RULES)
    return "more than the limit of 10000 rules; join some with *";
  return g_str_equal(lines[*at], "{") ? add_valgrind_rule(suppressions, lines, at)
                                      : add_rule(suppressions, lines[*at]);
}

bool suppressions_parse(struct suppressions *suppressions, const char *name, char **lines,
                        GError **error) {
  for (size_t i = 0; lines[i]; i++) {
    const char *problem = *lines[i] ? add_any_rule(suppressions, lines, &i) : NULL;
    if (problem)
      return set_error(error, "%s:%zu: %s", name, i + 1, problem);
  }
  return true;
}

bool suppressions_read(struct suppressions *suppressions, const char *path, GError **error) {
  g_auto(GStrv) lines = read_lines(path, error);
  return lines && suppressions_parse(suppressions, path, lines, error);
}

static bool matches_any_rule(const struct suppressions *suppressions, const char *text) {
  EACH_POINTER (const char, glob, suppressions->globs)
    if (fnmatch(glob, text, 0) == 0)
      return true;
  return false;
}

// `cache` keeps the answer for each interned string.
static bool matches(const struct suppressions *suppressions, const char *text, GHashTable *cache) {
  if (!*text)
    return false;
  if (!g_hash_table_contains(cache, text))
    g_hash_table_insert(cache, (char *)text, GINT_TO_POINTER(matches_any_rule(suppressions, text)));
  return g_hash_table_lookup(cache, text);
}

// As in LeakSanitizer, blocks that are still reachable stay so.
static void apply_valgrind_rule(const struct valgrind_rule *rule, struct context *context) {
  struct prof_leaks *leaks = context->leaks;
  unsigned kinds = 0;
  for (int kind = 0; kind < PROF_REACHABLE; kind++)
    kinds |= leaks->blocks[kind] ? rule->kinds & 1U << kind : 0;
  if (!kinds || !valgrind_rule_matches(rule, &context->stack))
    return;
  for (int kind = 0; kind < PROF_REACHABLE; kind++) {
    if (!(kinds & 1U << kind))
      continue;
    leaks->suppressed_blocks += leaks->blocks[kind];
    leaks->suppressed_bytes += leaks->bytes[kind];
    leaks->blocks[kind] = 0;
    leaks->bytes[kind] = 0;
  }
}

void suppressions_apply(const struct suppressions *suppressions, struct profile *profile) {
  g_autoptr(GHashTable) cache = g_hash_table_new(NULL, NULL);
  EACH_POINTER (struct context, context, profile->contexts) {
    if (!context->leaks)
      continue;
    EACH (struct valgrind_rule, rule, suppressions->valgrind_rules)
      apply_valgrind_rule(rule, context);
    for (size_t i = 0; suppressions->globs->len && i < context->stack.depth; i++) {
      const struct frame *frame = context->stack.frames[i];
      if (matches(suppressions, frame->function->full, cache) ||
          matches(suppressions, frame->file, cache) || matches(suppressions, frame->module, cache))
        context->summary.flags |= PROF_SUPPRESSED;
    }
  }
}
