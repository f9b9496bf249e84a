// Finds the very binary that a profiled process had loaded.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct binary_identity {
  char *path;
  char *build_id; // In hex, or "": then the size and time must do.
  uint64_t file_bytes, mtime_ns;
};

// Sets `found` to the one of `substitutes` (which may be NULL) that is that binary, else to its own
// path, else with a warning to NULL. Fails if it is the user's own and has been rebuilt.
bool binary_locate(const struct binary_identity *identity, char **substitutes, const char **found,
                   GError **error);
