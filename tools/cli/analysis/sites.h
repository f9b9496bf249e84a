// Groups contexts by the line of the user's code that allocates, and then by its callers.
#pragma once

#include "analysis/measures.h"

struct site {
  struct context sum; // First, so that an array of sites can be sorted and printed as contexts.
  const struct frame *frame;
  GPtrArray *members;  // struct context, the largest first
  bool has_many_calls; // Their stacks differ in the user's frames, not only inside libraries.
};

// All return a new array of struct site, the largest by `measure` first.
GPtrArray *group_by_site(const GPtrArray *contexts, const struct measure *measure);
// Joins the contexts whose stacks differ only inside libraries, and so look alike in a report.
GPtrArray *group_by_call(const GPtrArray *contexts, const struct measure *measure);
// The same as an array of struct context, in which a context that is alone stands for itself. That
// spares a copy of each. `*sites` owns the other sums.
GPtrArray *sum_by_call(const GPtrArray *contexts, const struct measure *measure, GPtrArray **sites);
// By the `level`-th of the user's frames outwards from the site, for the contexts that have one.
GPtrArray *group_by_frame(const GPtrArray *contexts, size_t level, const struct measure *measure);
// Splits a site at the first caller where its stacks differ and none has nearly all of it. The array is empty if there is no such caller.
GPtrArray *group_by_caller(const struct site *site, const struct measure *measure);
