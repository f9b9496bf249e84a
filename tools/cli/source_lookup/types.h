// Finds the type that a context's blocks hold. Only contexts with counts by offset get one.
#pragma once

#include "source_lookup/questions.h"

// From answers that are at hand.
void set_type(const struct lookup *lookup, struct context *context);

// Parses the sources for all that have none yet.
void find_types(const struct profile *profile);
