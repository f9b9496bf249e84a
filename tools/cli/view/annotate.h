// Prints source code with each line's traffic in the margin.
#pragma once

#include "analysis/lines.h"

// `uses` is an array of struct line_use, which gets sorted.
void print_annotated(const struct profile *profile, GArray *uses);
