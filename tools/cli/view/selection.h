// The options that choose which contexts a command shows, and how many.
#pragma once

#include "analysis/measures.h"

extern const GOptionEntry selection_options[]; // --space, --match, --top and --full-stacks

bool has_filter(void);
bool is_selected(const struct context *context);
// The space that --space names, or PROF_SPACES.
enum prof_space selected_space(void);
// A new array.
GPtrArray *selected_contexts(const struct profile *profile);

// How many rows to show: what --top says, else `default_rows`.
size_t row_limit(size_t default_rows);
// Says how many of `count` rows went beyond `limit`, if any did.
void print_omitted(size_t count, size_t limit, const char *noun);

bool wants_full_stacks(void);

// The measure that --sort names. Fails if there is none.
const struct measure *choose_measure(const char *name);
// For a command's `more_details`.
char *list_measures(void);
