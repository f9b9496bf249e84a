// Writes what changed between two profiles as one web page that needs no network.
#pragma once

#include "analysis/measures.h"

// The page first compares call stacks by `measure`.
void write_html_diff(struct profile *const *sides, const struct measure *measure, FILE *out);
