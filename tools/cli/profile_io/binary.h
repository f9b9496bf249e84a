// Finds the exact binary that a profiled process had loaded.
#pragma once

#include "format/memprof_raw.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct binary_identity {
  char *path;
  char *build_id; // In hex. If it is "", the size and the time identify the file.
  uint64_t file_bytes, mtime_ns;
};

// Sets `found` to the first of `substitutes` (which may be NULL) that is this binary, or else to
// the binary's own path. If that file is gone or is a changed system library, it warns and sets
// NULL. If it is the user's own and was rebuilt, it fails.
bool binary_locate(const struct binary_identity *identity, char **substitutes, const char **found,
                   GError **error);

// The executable segment and the build ID of the file that was located for the module `path`, with
// no load bias. Returns false if there is no such file, or profiles have several builds of it.
bool binary_code_segment(const char *path, struct raw_segment *segment);
