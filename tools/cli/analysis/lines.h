// Groups access sites by the line at which they are shown.
#pragma once

#include "model/profile.h"

#define NO_SITES_REASON                                                                            \
  "the profile is of format version 1, which has no lines; run the program again"

// False if some context comes from a profile that has no sites at all.
bool profile_has_sites(const struct profile *profile);
// For when there is no line to show: the likely cause and its fix, as a clause.
const char *why_no_lines(const struct profile *profile);

// What one line did to one context.
struct line_use {
  const struct context *context;
  enum side side;
  const struct frame *frame; // NULL if the place is not known.
  const struct stack *stack; // Of the line's site with the most bytes.
  uint64_t largest_bytes;
  struct prof_site_counts counts;
};

typedef bool site_filter(const struct access_site *site, enum side side);

// Appends a struct line_use for each line of the sites that pass the filter, which may be NULL.
void add_line_uses(GArray *uses, const struct context *context, site_filter *filter);

// A new array with those of one context, the most bytes first.
GArray *line_uses_of(const struct context *context);

// Both take two struct line_use. The first is 0 for the same line, whatever the side or context.
int compare_lines(const void *left, const void *right);
int compare_by_bytes(const void *left, const void *right);

static inline uint64_t traffic_bytes(const struct prof_traffic *traffic) {
  return traffic->bytes_read + traffic->bytes_written;
}

// A new string: "main a.c:9", or what is known of the place. `frame` may be NULL.
char *line_text(const struct frame *frame);
