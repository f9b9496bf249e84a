// Works out what must be known of each process before it is added to others.
#pragma once

#include "model/profile.h"

// Fills in the figures of a profile's only process and the summaries of its contexts.
void summarise_process(struct profile *profile);

// How one of a context's figures varies over all processes, counting 0 for those without it.
struct prof_spread context_spread(const struct profile *profile, const struct context *context,
                                  enum prof_spread_kind kind);
