// The exporters. To add one, write it in a file of its own and give it a row in export.c.
#pragma once

#include "model/profile.h"

struct exporter {
  const char *name;
  const char *description; // For --help.
  void (*write)(const struct profile *profile, FILE *out);
  const GOptionEntry *options; // Of this format only, or NULL. Strings are G_OPTION_ARG_FILENAME.
  bool is_binary;              // Not for a terminal.
  bool needs_all_contexts;     // It applies --space and --match itself.
};

// Ends with NULL.
extern const struct exporter *const exporters[];

// The space that --space names, else `default_space`.
enum prof_space export_space(enum prof_space default_space);
