// Watches a context of one large host block, from checkpoint to checkpoint, for stretches in which
// its count of accesses stands still.
#pragma once

#include "stats/context.h"

// `totals` must come from a walk of the live blocks. Adds a record if the times changed.
void idle_time_update(struct context *context, const struct prof_totals *totals);
