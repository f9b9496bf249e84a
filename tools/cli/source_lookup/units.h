// Finds the translation unit that a frame's code came from, and how it was compiled.
#pragma once

#include "model/profile.h"

struct unit {
  const char *file, *directory; // Interned.
  const char *recorded;         // The command in its debug information, or NULL.
};

// `build_folder` holds compile_commands.json. With NULL, likely folders are searched.
struct units *units_new(const char *build_folder);
void units_free(struct units *units);

// NULL if it is not known. Frames of one unit get the same pointer.
const struct unit *unit_of(struct units *units, const struct frame *frame);

// The arguments that make Clang's front end parse the unit, for g_strfreev, and where to run it.
// Returns NULL with `error` set.
char **unit_parse_command(struct units *units, const struct unit *unit, const char **directory,
                          GError **error);
