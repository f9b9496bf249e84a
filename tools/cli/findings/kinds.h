// The judges and detectors of findings.c's table, and the tests of evidence that they share.
#pragma once

#include "analysis/owners.h"
#include "analysis/sites.h"
#include "findings/findings.h"

typedef void detector(const struct profile *, const struct finding_kind *, GArray *findings);
detector detect_faults, detect_leaks, detect_growth, detect_reusable, detect_churn,
    detect_uncoalesced, detect_bank_conflicts, detect_cold_fields, detect_false_sharing,
    detect_uninitialised_reads;

typedef bool judge(const struct profile *, struct finding *);
judge judge_unused, judge_never_read, judge_dead_copy, judge_early_alloc, judge_late_free,
    judge_idle, judge_placement, judge_cold, judge_overallocated;

// Below these, a change is not worth anyone's time.
enum { MIN_BUFFER_BYTES = 1 << 10, MIN_HOST_BYTES = 64 << 10 };

// On a GPU, time is counted in launches, and this many are a long time.
enum { MANY_LAUNCHES = 8 };

// The user's own code made the allocation, and its blocks are large enough to matter.
bool is_worth_advice(const struct context *context);

// No process was killed or is still running, so a block that was not used would never have been.
bool ran_to_end(const struct profile *profile);

// Every copy, set and kernel that could touch its buffers was seen, to the end.
bool knows_device_use(const struct profile *profile, const struct context *context);
// The same, and the host cannot touch them, so the usage record has every use.
bool knows_timeline(const struct profile *profile, const struct context *context);
// All code that could touch its blocks on the host was counted, to the end.
bool knows_host_use(const struct profile *profile, const struct context *context);

// "4.00 MiB", or "3 buffers of 12.0 MiB in all".
struct short_text amount_text(const struct context *context);
// "hipMalloc" or "cudaMalloc" for "Malloc", after the API that made the allocation.
struct short_text api_name(const struct context *context, const char *suffix);

// A finding on all the members of a site, for a detector to fill in.
struct finding finding_of_site(const struct finding_kind *kind, const struct site *site);

// The steps after detection, in order.

// Drops the findings that a weightier one on the same blocks contradicts, `reusable` aside.
void drop_contradictions(GArray *findings);
// Keeps the `reusable` findings that lower the peak beyond what the other advice does, and drops
// what contradicts those.
void choose_shares(const struct profile *profile, GArray *findings);
// Makes one finding of those that a judge made for all the stacks of a site.
void merge_by_site(const struct profile *profile, GArray *findings);
// Sets peak_saving in each finding that changes what is held.
void predict_savings(const struct profile *profile, GArray *findings);
// Whether the change keeps the blocks, and holds them for less time.
bool only_moves_in_time(const struct finding *finding);
// A new string that is the same for a function's temporaries, which come and go in step.
char *workspace_key(const struct context *context);
// Sets `cause` and `is_minor`, once the findings are ranked.
void sort_out_findings(const struct profile *profile, GArray *findings);

// Keeps the findings at whose index `kept` is true.
void keep_findings(GArray *findings, const bool *kept);
// Whether one cannot follow both a `reusable` finding and another.
bool contradicts_share(const struct finding *share, const struct finding *other);
