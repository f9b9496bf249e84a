// What the program's sources say about its allocations: variables, types and safe edits.
#pragma once

#include "findings/findings.h"
#include "source_lookup/questions.h"

struct edit {
  uint64_t offset, length; // In bytes.
  const char *text;
};

// The edits, all in one file, that carry out a finding's advice.
struct fix {
  const char *file, *message;
  uint32_t line, column;
  struct edit edits[2];
  size_t edit_count;
};

struct advice {
  GArray *findings;   // struct finding
  struct fix *fixes;  // By finding; without edits where there is no safe change.
  GHashTable *frames; // By context: the frame in which its variable is.
};

// The findings, with their contexts' variables named as far as the sources can be read.
struct advice read_advice(const struct profile *profile);
void advice_clear(struct advice *advice);

// The frame to point at for a context.
const struct frame *advice_frame(const struct advice *advice, const struct context *context);

// Names the variables of each space's largest contexts. It gives no warnings, and parses few files.
void name_variables(const struct profile *profile);
