// Matches the lines of two profiles, by their function and their distance from its start.
#pragma once

#include "analysis/lines.h"

struct line_pair {
  const struct frame *frame; // The later profile's, if that has the line.
  enum side side;
  uint64_t bytes[2]; // Read and written, before and after.
};

// Returns a new array of the struct line_pair whose bytes differ, the largest change first. A side
// counts only if both profiles measured it in full, in all the contexts that are chosen.
GArray *changed_lines(const struct profile *before, const struct profile *after,
                      bool (*is_chosen)(const struct context *));
