// Finds the contexts whose live memory grows steadily. Warm-up is not growth.
#pragma once

#include "analysis/sites.h"

enum { MIN_GROWTH_MARKS = 3, MIN_GROWTH_TICKS = 6, MIN_GROWTH_EVENTS = 12 };

// Sets the growth in the summary of each context of one process: per mark if there are enough
// marks, else per second and by the program's clock. Returns the prof_member's `growth_units`.
uint64_t measure_growth(struct profile *profile);

struct growth {
  bool measured;
  enum prof_growth_unit unit;
  // The contexts that grow, fastest first. The `leading` ones come first. The rest hold the memory
  // of pools whose sub-blocks grow, so their bytes are those of the sub-blocks again.
  GPtrArray *contexts;
  size_t leading;
  // The sum of the leading contexts in each space.
  struct prof_growth totals[PROF_SPACES];
  enum prof_space spaces[PROF_SPACES]; // The fastest first.
};

struct growth find_growth(const struct profile *profile);
// The leading contexts as a new array of struct site, one for each call, the fastest first.
GPtrArray *growing_calls(const struct growth *growth);
void growth_clear(struct growth *growth);

// "1.00 MiB in 2 buffers per iteration", without a part that is 0.
struct short_text growth_text(const struct prof_growth *rate, struct short_text bytes,
                              const char *noun, const char *per);
// A context's rate per mark, launch or allocation; per second only if the profile has none of those.
const struct prof_growth *shown_rate(const struct context *context, enum prof_growth_unit unit,
                                     const char **per);
const char *growth_unit_text(enum prof_growth_unit unit); // "iteration" or "second"
