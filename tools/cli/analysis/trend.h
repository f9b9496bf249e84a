// Tells whether a series of live memory rises steadily. Warm-up is no rise.
#pragma once

#include "support/arrays.h"

#include <stdint.h>

enum axis { BYTES, BLOCKS };

// A context's live memory from this step until its next point. A step is a mark or a tick.
struct point {
  size_t step;
  uint64_t value[2];
};

// The first and the last high of a rise. The rate between them is exact even if growth comes only
// every few steps.
struct rise {
  const struct point *from, *to;
};

// `points` are in order, and `last` is the run's last step. Returns false if there is no rise.
bool find_rise(const GArray *points, size_t last, struct rise *rise);

// The stricter test for a program without marks: it has a new high in each of the last three
// quarters of the run, or else grows in rare steps that double it. `positions` are doubles.
bool rises_throughout(const GArray *points, const GArray *positions);
