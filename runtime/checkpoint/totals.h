// Adds up each context's stats and live blocks. Callers must not run at the same time.
#pragma once

#include "stats/context.h"

typedef void (*totals_visitor)(struct context *context, const struct prof_totals *totals,
                               void *data);

// Without `walk_live` it is much quicker on a large heap, but MIBs hold only the freed blocks.
void totals_collect(bool walk_live, totals_visitor visit, void *data);

// Adds records for the contexts whose totals changed.
// Returns how many earlier records it has replaced.
size_t totals_write(bool walk_live);
