// Finds the translation unit that a frame's code came from.
#pragma once

#include "model/profile.h"

struct unit {
  const char *file, *directory; // Interned.
  const char *recorded;         // The command in its debug information, or NULL.
};

struct units *units_new(void);
void units_free(struct units *units);

// NULL if it is not known. Frames of one unit get the same pointer.
const struct unit *unit_of(struct units *units, const struct frame *frame);

// The absolute, interned path of `file`, taken relative to `directory` or, for NULL, to the current
// one.
const char *path_in(const char *directory, const char *file);
