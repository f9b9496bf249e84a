// What MemProf writes at the exit and at each dump: text or its raw profile, as the options ask.
#pragma once

#include "format/memprof_raw.h"
#include "stats/context.h"

// Callers hold the checkpoint lock.
void memprof_dump(void);

// Keeps a copy of a context's newest prof_offset_counts, if a dump will need them for a histogram.
void memprof_keep_offsets(struct context *context, const struct array *rows);

static inline struct raw_offsets memprof_offsets(const struct context *context) {
  return (struct raw_offsets){context->extras->offsets.items, context->extras->offsets.count};
}
