// Budgets: upper limits on a profile's figures, one `KEY <= AMOUNT` to a line.
#pragma once

#include "findings/findings.h"

// The measured value that a limit is compared with.
struct figure {
  const char *missing; // Why it was not measured, or NULL.
  uint64_t value;
  const struct context *largest_context; // The largest of the site that adds most, or NULL.
  bool has_many_calls;                   // That site has other callers too.
  const struct process *process;         // The process in which it is highest, or NULL.
};

struct budget_key {
  const char *name, *meaning;
  bool in_bytes;
  // For keys such as peak.device: the i-th word that may follow the dot, or NULL after the last.
  const char *(*part_name)(size_t i);
  // `part` is -1 for the key alone.
  struct figure (*measure)(const struct profile *profile, int part);
};
extern const struct budget_key budget_keys[];
extern const size_t budget_key_count;

struct limit {
  const struct budget_key *key;
  int part;
  uint64_t most;
};
struct short_text limit_name(const struct limit *limit);
struct figure limit_figure(const struct profile *profile, const struct limit *limit);

// These append to an array of struct limit. `source` and `name` start the messages.
bool budget_parse_line(GArray *limits, const char *source, const char *line, GError **error);
bool budget_parse(GArray *limits, const char *name, char **lines, GError **error);
