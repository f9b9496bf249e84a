// Sums the leak scan's results, and groups them by the call that is to blame.
#pragma once

#include "analysis/live.h"

// The kinds of prof_leak_kind, and one more for suppressed leaks.
enum { LEAK_SUPPRESSED = PROF_LEAK_KINDS, LEAK_KINDS };
extern const char *const leak_kind_keys[LEAK_KINDS];  // "definitely"
extern const char *const leak_kind_names[LEAK_KINDS]; // "definitely lost"

struct leak_totals {
  struct amount kinds[LEAK_KINDS];
};
// As in LeakSanitizer, a suppression moves only lost blocks; reachable ones stay reachable.
void leak_totals_add(struct leak_totals *sum, const struct context *context);
struct leak_totals leak_totals(const struct profile *profile);
bool has_leak_scan(const struct profile *profile);
// How many processes lack a scan. One that ended in exec had nothing left to lose.
size_t count_unscanned(const struct profile *profile);

// What one call left behind: what it returned, and what a driver or library allocated inside it.
struct leak {
  const struct context *context; // The largest part. The driver's, if the call itself left nothing.
  size_t stacks;                 // How many contexts `own` sums.
  struct leak_totals own;
  struct amount in_driver;
  bool in_user_code; // The user's code made the call and did not free what it returned.
};

// What it lost definitely or indirectly.
struct amount leak_lost(const struct leak *leak);

// Returns a new array of struct leak, for the calls that left blocks of a kind up to `last`. The
// user's come first, and within each part the worst.
GArray *find_leaks(const struct profile *profile, enum prof_leak_kind last);
