// Findings: things in a profile that the user should change, each tied to a context.
// To add a kind, write its judge or detector (kinds.h) and give it a row in findings.c.
#pragma once

#include "model/profile.h"

enum severity { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE };

// What following the advice does to the time for which the context holds memory.
enum change {
  CHANGE_NOTHING,
  CHANGE_REMOVE,
  CHANGE_START_LATER,
  CHANGE_END_SOONER,
  CHANGE_PAUSE,
  CHANGE_SHRINK, // By the finding's bytes.
  CHANGE_SHARE,  // It uses the other context's buffer.
};

struct finding;
struct finding_kind {
  const char *name; // As in the JSON export and in budgets.
  enum severity severity;
  const char *meaning; // One sentence, true of every finding of this kind.
  // A kind has one of these two. A detector looks at the whole profile and appends findings. A
  // judge is asked about each context: if the finding applies, it fills it in and returns true.
  void (*detect)(const struct profile *profile, const struct finding_kind *kind, GArray *findings);
  bool (*judge)(const struct profile *profile, struct finding *finding);
};
extern const struct finding_kind finding_kinds[];
extern const size_t finding_kind_count;

struct finding {
  const struct finding_kind *kind;
  const struct context *context; // The largest, if it is about several.
  GPtrArray *contexts; // All of them, which have one site, or NULL if it is about one. Owned.
  const struct context *other;  // For CHANGE_SHARE.
  const struct context *holder; // For indirectly lost blocks, the lost one that leads to most.
  const struct fault *fault;    // For a bad access or free, where it happened; else NULL.
  // For a finding on an access, its site; for false sharing, also the other thread's. Else NULL.
  const struct stack *access, *other_access;
  uint64_t bytes; // How many bytes it is about.
  char *evidence; // What was measured, as a clause. Owned.
  char *advice;   // What to do, as a clause. Owned.

  // What this one change saves. Findings of one severity are ranked by it, and then by `bytes`.
  enum change change;
  uint64_t peak_saving, traffic_saving;
  uint64_t weight;     // Stands in for a saving that cannot be told in bytes.
  bool is_upper_bound; // The peak may fall by less, because another moment may become the peak.

  size_t cause;  // The index of the first finding that the same change would mend; often its own.
  bool is_minor; // It is true, but following it gains little.
};

// Returns a new array of struct finding, the most important first.
GArray *find_findings(const struct profile *profile);

extern const GOptionEntry finding_options[];

// What the finding saves, as a clause in a new string; NULL if it saves nothing.
char *finding_saving_text(const struct finding *finding);

// Where the bad access or free happened. In device code the frame has only a file and a line.
// Returns false if not even that is known.
bool fault_frame(const struct fault *fault, struct frame *frame);

// The frame of its access, or NULL if it has none or the place is not known.
static inline const struct frame *finding_access_frame(const struct finding *finding) {
  return finding->access ? access_frame(finding->access) : NULL;
}

// Why findings about the use of memory may be missing, as a sentence, or NULL.
const char *findings_caveat(const struct profile *profile);

// The peak of a space once the findings' advice is followed: all of it, or where `chosen` has true
// at the finding's index. Returns false if the profile cannot tell.
bool predict_peak(const struct profile *profile, enum prof_space space, const GArray *findings,
                  const bool *chosen, uint64_t *peak_bytes);
