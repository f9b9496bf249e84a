// Reads profile files into the model.
#pragma once

#include "analysis/suppressions.h"
#include "model/profile.h"
#include "profile_io/symbolizer.h"

// Reads the profile in `data`; `name` is for messages. What follows a cut or damaged record is left
// out, and the profile is then incomplete. `suppressions` may be NULL.
// Returns NULL, with `error` set, if nothing can be read.
struct profile *parse_profile(const char *name, const uint8_t *data, size_t size,
                              struct symbolizer *symbolizer,
                              const struct suppressions *suppressions, GError **error);

// The same for a file, or for standard input if `path` is "-".
struct profile *read_profile(const char *path, struct symbolizer *symbolizer,
                             const struct suppressions *suppressions, GError **error);
