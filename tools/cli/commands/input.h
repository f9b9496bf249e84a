// Reads the profiles that a command was given, under the options that all such commands share.
#pragma once

#include "model/profile.h"

extern const GOptionEntry input_options[];

// Returns the sum of the profiles in `paths`, which ends with NULL. Fails if one cannot be read.
struct profile *load_profiles(char **paths);

// The same, with only the contexts that --space and --match choose.
struct profile *load_selection(char **paths);

// Reads one profile without symbolising system libraries, which is faster. On failure it returns
// NULL and sets `error`.
struct profile *load_for_summary(char *path, GError **error);

// Fails if writing to `output`, which may be NULL, would destroy one of the inputs.
void protect_inputs(const char *output, char **paths);
