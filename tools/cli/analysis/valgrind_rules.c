// Reads Valgrind's suppressions, and matches them with stacks as Memcheck would have seen those.
#include "analysis/valgrind_rules.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_RULE_FRAMES = 500, ALL_KINDS = (1 << PROF_LEAK_KINDS) - 1 };

// Where Memcheck has its allocation functions.
static const char memcheck_library[] = "/usr/libexec/valgrind/vgpreload_memcheck-amd64-linux.so";

// Moves to the next line with text. At the end of the file it returns "", and stays.
static char *next_line(char **lines, size_t *at) {
  for (size_t next = *at + 1; lines[next]; next++) {
    if (*lines[next]) {
      *at = next;
      return lines[next];
    }
  }
  return "";
}

static bool is_about_leaks(const char *line) {
  return g_regex_match_simple("^([^:]*,)?Memcheck(,[^:]*)?: *Leak$", line, G_REGEX_CASELESS, 0);
}

static bool parse_kinds(const char *list, unsigned *kinds) {
  static const char *const names[] = {"definite", "indirect", "possible", "reachable"};
  g_auto(GStrv) words = g_strsplit_set(list, ", ", -1);
  *kinds = 0;
  for (char **word = words; *word; word++) {
    unsigned kind = g_str_equal(*word, "all") ? ALL_KINDS : 0;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
      kind |= g_str_equal(*word, names[i]) << i;
    if (!kind && **word && !g_str_equal(*word, "none"))
      return false;
    *kinds |= kind;
  }
  return true;
}

static const char *add_line(struct valgrind_rule *rule, const char *line) {
  static const char kinds_key[] = "match-leak-kinds:";
  if (g_str_has_prefix(line, kinds_key))
    return parse_kinds(line + strlen(kinds_key), &rule->kinds)
               ? NULL
               : "expected definite, indirect, possible, reachable, all or none";
  if (!g_str_equal(line, "...") && !g_str_has_prefix(line, "fun:") &&
      !g_str_has_prefix(line, "obj:") && !g_str_has_prefix(line, "src:"))
    return "expected fun:NAME, obj:PATH, src:FILE, ... or the closing }";
  if (rule->frames->len == MAX_RULE_FRAMES)
    return "more than the limit of 500 frames; shorten the rule with ...";
  g_ptr_array_add(rule->frames, g_strdup(line));
  return NULL;
}

const char *valgrind_rule_parse(struct valgrind_rule *rule, char **lines, size_t *at) {
  *rule = (struct valgrind_rule){.frames = g_ptr_array_new_with_free_func(g_free)};
  next_line(lines, at); // Its name.
  const char *kind = next_line(lines, at);
  if (!strchr(kind, ':') || g_str_has_prefix(kind, "fun:") || g_str_has_prefix(kind, "obj:"))
    return "expected a line with the rule's name after {, and then Memcheck:Leak";
  bool is_used = is_about_leaks(kind);
  rule->kinds = is_used ? ALL_KINDS : 0;
  for (char *line = next_line(lines, at); !g_str_equal(line, "}"); line = next_line(lines, at)) {
    if (!*line || g_str_equal(line, "{"))
      return "the rule is not closed; end it with } on a line of its own";
    const char *problem = is_used ? add_line(rule, line) : NULL;
    if (problem)
      return problem;
  }
  return is_used && !rule->frames->len ? "the rule has no frame; add fun:NAME or ..." : NULL;
}

void valgrind_rule_clear(void *rule) {
  g_ptr_array_unref(((struct valgrind_rule *)rule)->frames);
}

// The runtime writes operator new out in full, and Valgrind matches linkage names.
static struct short_text operator_linkage(const char *name) {
  return short_text("_Zn%cm%s%s", strstr(name, "[]") ? 'a' : 'w',
                    strstr(name, "align_val_t") ? "St11align_val_t" : "",
                    strstr(name, "nothrow_t") ? "RKSt9nothrow_t" : "");
}

static bool function_matches(const char *glob, const struct name *function) {
  if (g_str_has_prefix(function->linkage, "operator new"))
    return g_pattern_match_simple(glob, operator_linkage(function->linkage).text);
  return g_pattern_match_simple(glob, *function->linkage ? function->linkage : "???");
}

static bool frame_matches(const char *pattern, const struct frame *frame) {
  const char *glob = pattern + strlen("fun:");
  if (g_str_has_prefix(pattern, "fun:"))
    return function_matches(glob, frame->function);
  if (g_str_has_prefix(pattern, "obj:")) {
    // Valgrind follows links, such as that from libz.so.1 to libz.so.1.2.13.
    g_autofree char *real = *frame->module ? realpath(frame->module, NULL) : NULL;
    return g_pattern_match_simple(glob, *frame->module ? frame->module : memcheck_library) ||
           (real && g_pattern_match_simple(glob, real));
  }
  g_autofree char *place = g_strdup_printf("%s:%u", basename(frame->file), frame->line);
  return g_pattern_match_simple(glob, strchr(glob, ':') ? place : basename(frame->file));
}

// After a mismatch it goes back to the last "...", which then takes one more frame.
static bool matches_from(const GPtrArray *patterns, size_t next, const struct stack *stack) {
  size_t depth = 0, retry_next = 0, retry_depth = 0;
  while (next < patterns->len) {
    const char *pattern = patterns->pdata[next];
    if (g_str_equal(pattern, "...")) {
      next++;
      retry_next = next;
      retry_depth = depth;
    } else if (depth < stack->depth && frame_matches(pattern, stack->frames[depth])) {
      next++;
      depth++;
    } else if (retry_next && retry_depth < stack->depth) {
      retry_depth++;
      next = retry_next;
      depth = retry_depth;
    } else {
      return false;
    }
  }
  return true;
}

bool valgrind_rule_matches(const struct valgrind_rule *rule, const struct stack *stack) {
  // Under Memcheck these may call malloc, which is then the first frame.
  static const char *const callers_of_malloc[] = {"strdup", "strndup", "realloc", NULL};
  const char *first = rule->frames->pdata[0];
  return matches_from(rule->frames, 0, stack) ||
         (g_strv_contains(callers_of_malloc, stack->frames[0]->function->linkage) &&
          g_str_has_prefix(first, "fun:") &&
          g_pattern_match_simple(first + strlen("fun:"), "malloc") &&
          matches_from(rule->frames, 1, stack));
}
