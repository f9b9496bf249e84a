// What MemProf writes at the exit and at each dump: text or its raw profile, as the options ask.
#pragma once

#include "stats/context.h"

// Callers hold the checkpoint lock.
void memprof_dump(void);

// Keeps a copy of a context's newest heat map, if a dump will need it for a histogram.
void memprof_keep_heat(struct context *context, const uint64_t heat[PROF_HEAT_BINS]);
