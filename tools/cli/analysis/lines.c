// Groups access sites by the line at which they are shown.
#include "analysis/lines.h"

#include <string.h>

bool profile_has_sites(const struct profile *profile) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->summary.flags & PROF_NO_SITES)
      return false;
  return true;
}

const char *why_no_lines(const struct profile *profile) {
  if (!profile_has_sites(profile))
    return NO_SITES_REASON;
  if (profile_count_measured(profile, PROF_HAS_HOST_DETAIL) == profile->processes->len)
    return "nothing that matches was accessed";
  return "the host's lines need all code built with -fgpu-memprof-detail, and a kernel's need "
         "-fgpu-memprof";
}

int compare_lines(const void *left, const void *right) {
  const struct frame *a = ((const struct line_use *)left)->frame;
  const struct frame *b = ((const struct line_use *)right)->frame;
  if (!a || !b)
    return COMPARE(!a, !b);
  if (a->file != b->file)
    return strcmp(a->file, b->file);
  if (a->line || b->line)
    return COMPARE(a->line, b->line);
  if (a->function != b->function)
    return strcmp(a->function->linkage, b->function->linkage);
  return *a->function->linkage ? 0 : COMPARE(a->offset, b->offset);
}

int compare_by_bytes(const void *left, const void *right) {
  const struct line_use *a = left, *b = right;
  return COMPARE(traffic_bytes(&b->counts.traffic), traffic_bytes(&a->counts.traffic));
}

static void add_side(GArray *uses, const struct context *context, enum side side,
                     site_filter *filter) {
  g_autoptr(GArray) singles = NEW_ARRAY(struct line_use);
  EACH (struct access_site, site, context->accesses->sites[side]) {
    struct line_use single = {context,
                              side,
                              access_frame(site->stack),
                              site->stack,
                              traffic_bytes(&site->counts.traffic),
                              site->counts};
    if (!filter || filter(site, side))
      g_array_append_val(singles, single);
  }
  g_array_sort(singles, compare_lines);
  size_t first = uses->len;
  EACH (struct line_use, single, singles) {
    struct line_use *last = uses->len > first ? LAST(struct line_use, uses) : NULL;
    if (!last || compare_lines(last, single) != 0) {
      g_array_append_val(uses, *single);
      continue;
    }
    struct prof_site_counts sum = last->counts;
    prof_site_counts_add(&sum, &single->counts);
    if (single->largest_bytes > last->largest_bytes)
      *last = *single;
    last->counts = sum;
  }
}

void add_line_uses(GArray *uses, const struct context *context, site_filter *filter) {
  for (int side = 0; side < SIDES; side++)
    if (context->accesses && has_sites(context, side))
      add_side(uses, context, side, filter);
}

GArray *line_uses_of(const struct context *context) {
  GArray *uses = NEW_ARRAY(struct line_use);
  add_line_uses(uses, context, NULL);
  g_array_sort(uses, compare_by_bytes);
  return uses;
}

char *line_text(const struct frame *frame) {
  if (!frame)
    return g_strdup("(an unknown place)");
  if (frame->line || !*frame->function->brief)
    return frame_text(frame);
  return g_strdup_printf("%s (no line)", frame->function->brief);
}
