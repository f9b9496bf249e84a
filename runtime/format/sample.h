// A timeline's sample as a row of the file. A row can only grow at its end, so the spaces that came
// after the first six have their cells there.
#pragma once

#include "format/schema.h"

enum { PROF_FIRST_SPACES = PROF_OPENCL + 1 };

struct prof_sample_row {
  uint64_t time_ns, rss_bytes;
  uint64_t live_bytes[PROF_FIRST_SPACES], highest_bytes[PROF_FIRST_SPACES];
  struct {
    uint64_t live_bytes, highest_bytes;
  } later[PROF_SPACES - PROF_FIRST_SPACES];
};

static inline struct prof_sample_row prof_row_of_sample(const struct prof_sample *sample) {
  struct prof_sample_row row = {.time_ns = sample->time_ns, .rss_bytes = sample->rss_bytes};
  for (int space = 0; space < PROF_FIRST_SPACES; space++) {
    row.live_bytes[space] = sample->live_bytes[space];
    row.highest_bytes[space] = sample->highest_bytes[space];
  }
  for (int space = PROF_FIRST_SPACES; space < PROF_SPACES; space++) {
    row.later[space - PROF_FIRST_SPACES].live_bytes = sample->live_bytes[space];
    row.later[space - PROF_FIRST_SPACES].highest_bytes = sample->highest_bytes[space];
  }
  return row;
}

static inline struct prof_sample prof_sample_of_row(const struct prof_sample_row *row) {
  struct prof_sample sample = {.time_ns = row->time_ns, .rss_bytes = row->rss_bytes};
  for (int space = 0; space < PROF_FIRST_SPACES; space++) {
    sample.live_bytes[space] = row->live_bytes[space];
    sample.highest_bytes[space] = row->highest_bytes[space];
  }
  for (int space = PROF_FIRST_SPACES; space < PROF_SPACES; space++) {
    sample.live_bytes[space] = row->later[space - PROF_FIRST_SPACES].live_bytes;
    sample.highest_bytes[space] = row->later[space - PROF_FIRST_SPACES].highest_bytes;
  }
  return sample;
}
