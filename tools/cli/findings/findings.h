// Findings: things in a profile that the user should change, each tied to a context.
// To add a kind, write its detector in a file of its own and give it a row in findings.c.
#pragma once

#include "model/profile.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

struct finding_kind {
  const char *name; // As in the JSON export and in budgets.
  enum severity severity;
  const char *meaning; // One sentence, true of every finding of this kind.
  void (*detect)(const struct profile *profile, const struct finding_kind *kind, GArray *findings);
};
extern const struct finding_kind finding_kinds[];
extern const size_t finding_kind_count;

struct finding {
  const struct finding_kind *kind;
  const struct context *context;
  const struct fault *fault; // For a bad access or free, where it happened; else NULL.
  uint64_t bytes;            // What is at stake. Findings of one severity are ranked by it.
  char *evidence;            // What was measured, as a clause. Owned.
  char *advice;              // What to do, as a clause. Owned.
};

// Returns a new array of struct finding, the most important first.
GArray *find_findings(const struct profile *profile);

// A new string: the place of the bad access or free.
char *fault_place_text(const struct fault *fault);

void detect_leaks(const struct profile *profile, const struct finding_kind *kind, GArray *findings);
void detect_growth(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings);
void detect_faults(const struct profile *profile, const struct finding_kind *kind,
                   GArray *findings);
