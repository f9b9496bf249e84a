// Suppression files in LeakSanitizer's syntax, one `leak:PATTERN` to a line, or in Valgrind's.
#pragma once

#include "model/profile.h"

struct suppressions;

struct suppressions *suppressions_new(void);
void suppressions_free(struct suppressions *suppressions);

// These add the rules in a file, or in its lines as split_lines gives them.
bool suppressions_read(struct suppressions *suppressions, const char *path, GError **error);
bool suppressions_parse(struct suppressions *suppressions, const char *name, char **lines,
                        GError **error);

// Suppresses the lost blocks whose own stacks match a rule.
void suppressions_apply(const struct suppressions *suppressions, struct profile *profile);
