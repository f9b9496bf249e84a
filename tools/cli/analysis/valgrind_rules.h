// Suppressions in Valgrind's syntax: a name, a kind and the innermost frames, between braces.
#pragma once

#include "model/profile.h"

struct valgrind_rule {
  unsigned kinds;    // Bit n for prof_leak_kind n. 0 for a rule that is not about leaks.
  GPtrArray *frames; // Patterns as they are written: "fun:main", "obj:*/libz.so*", "..."
};

// Reads the rule whose "{" is lines[*at], and leaves `*at` at its "}", or at the line that is
// wrong. Returns NULL, or what is wrong and how to write it. Clear the rule either way.
const char *valgrind_rule_parse(struct valgrind_rule *rule, char **lines, size_t *at);
void valgrind_rule_clear(void *rule);

bool valgrind_rule_matches(const struct valgrind_rule *rule, const struct stack *stack);
