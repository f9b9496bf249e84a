// The figures by which contexts can be ranked and compared.
#pragma once

#include "model/profile.h"

enum measure_id {
  MEASURE_PEAK,
  MEASURE_MAX,
  MEASURE_ALLOCS,
  MEASURE_BYTES,
  MEASURE_ACCESSES,
  MEASURE_LIVE,
  MEASURE_LOST,
  MEASURE_LIFETIME,
  MEASURES
};

struct measure {
  const char *name; // As users type it.
  const char *heading, *meaning;
  uint64_t (*of)(const struct context *context);
  struct short_text (*text)(double value);
  bool (*is_known)(const struct context *context); // NULL if it always is.
};
extern const struct measure measures[MEASURES];
// The bytes that lines read and wrote. It is only for ranking.
extern const struct measure traffic_measure;

bool measure_is_known(const struct measure *measure, const struct context *context);
// 0 if it is not known.
uint64_t measure_value(const struct measure *measure, const struct context *context);
// Empty if it is not known.
struct short_text measure_text(const struct measure *measure, const struct context *context);

// The largest first; equals keep their order.
void sort_contexts(GPtrArray *contexts, const struct measure *measure);

// The sum of the contexts of one space. Its peak is the space's, and it has no stack.
struct context space_total(const struct profile *profile, enum prof_space space);
