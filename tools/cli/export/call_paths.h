// Contexts as the call paths of abi/call_paths.h, which hints and placements are both made of.
#pragma once

#include "model/profile.h"

struct listed_call {
  uint64_t key;
  const struct frame *frame;
};

struct context_path {
  const struct context *context;
  bool is_chosen;
  GArray *calls; // struct listed_call, innermost first.
};

// Whether a build of the program makes this call: it has a line, and is not in a library's binary.
bool is_compiled_call(const struct frame *frame);

// An array of struct context_path, which frees their calls.
GArray *new_context_paths(void);
void add_context_path(GArray *paths, const struct context *context, bool is_chosen);

// Orders by calls, so that paths with the same innermost ones are neighbours.
void sort_context_paths(GArray *paths);

// How many innermost calls the two have in common.
size_t common_calls(const struct context_path *a, const struct context_path *b);

void write_path_line(FILE *out, const char *kind, uint64_t bytes, const struct listed_call *calls,
                     size_t count, const char *description);
