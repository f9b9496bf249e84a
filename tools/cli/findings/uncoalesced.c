// Finds lines whose lanes access a buffer far apart, or meet in a bank of shared memory. Only detail
// builds count that.
#include "analysis/lines.h"
#include "findings/kinds.h"

// Rows that are merely not aligned can double the segments.
enum { SCATTER_RATIO = 3, SEGMENT_BYTES = 64, MIN_WASTED_SEGMENTS = 1024 };
enum { CONFLICT_RATIO = 2, MIN_WASTED_PASSES = 512, BANK_ROW_BYTES = 128 };

struct scatter {
  uint64_t segments, ideal_segments; // Of the launches in which it was scattered.
  uint64_t worst_waste;
  const struct name *worst_kernel;
};

static void add_launch(struct scatter *scatter, const struct prof_dispatch_buffer *buffer,
                       const struct name *kernel) {
  if (!buffer->ideal_segments || buffer->segments / SCATTER_RATIO < buffer->ideal_segments)
    return;
  scatter->segments += buffer->segments;
  scatter->ideal_segments += buffer->ideal_segments;
  if (buffer->segments - buffer->ideal_segments > scatter->worst_waste) {
    scatter->worst_waste = buffer->segments - buffer->ideal_segments;
    scatter->worst_kernel = kernel;
  }
}

static struct finding uncoalesced(const struct finding_kind *kind, const struct context *context,
                                  uint64_t segments, uint64_t ideal_segments, const char *more) {
  return (struct finding){
      .kind = kind,
      .context = context,
      .bytes = context->totals.peak_bytes,
      .traffic_saving = (segments - ideal_segments) * SEGMENT_BYTES,
      .evidence = g_strdup_printf("waves touched %s segments of %d bytes where %s would do%s",
                                  grouped(segments).text, SEGMENT_BYTES,
                                  grouped(ideal_segments).text, more),
      .advice = g_strdup("let neighbouring lanes access neighbouring elements, or stage the data "
                         "in shared memory"),
  };
}

// A profile with no lines still has each launch's segments.
static void detect_by_launch(const struct profile *profile, const struct finding_kind *kind,
                             GArray *findings) {
  g_autofree struct scatter *by_id = g_new0(struct scatter, profile->contexts->len + 1);
  EACH (struct dispatch, dispatch, profile->dispatches)
    for (size_t i = 0; i < dispatch->buffer_count; i++)
      add_launch(&by_id[dispatch->buffers[i].context], &dispatch->buffers[i], dispatch->kernel);

  EACH_POINTER (struct context, context, profile->contexts) {
    const struct scatter *scatter = &by_id[context->id];
    uint64_t waste = scatter->segments - scatter->ideal_segments;
    if (has_sites(context, SIDE_DEVICE) || waste < MIN_WASTED_SEGMENTS || !scatter->worst_kernel ||
        !is_worth_advice(context))
      continue;
    g_autofree char *where = g_strconcat(", worst in ", scatter->worst_kernel->brief, NULL);
    struct finding finding =
        uncoalesced(kind, context, scatter->segments, scatter->ideal_segments, where);
    g_array_append_val(findings, finding);
  }
}

static bool is_scattered(const struct access_site *site, enum side side) {
  return side == SIDE_DEVICE && site->counts.ideal_steps &&
         site->counts.steps / SCATTER_RATIO >= site->counts.ideal_steps;
}

static bool has_conflicts(const struct access_site *site, enum side side) {
  return side == SIDE_DEVICE && site->counts.ideal_steps &&
         site->counts.steps / CONFLICT_RATIO >= site->counts.ideal_steps;
}

// The user cannot change how a library's kernel goes through memory.
static bool wastes(const struct line_use *use, uint64_t steps) {
  return use->counts.steps - use->counts.ideal_steps >= steps &&
         (!use->frame || stack_user_frame(use->stack));
}

static struct short_text stride_clause(const struct line_use *use) {
  const struct prof_traffic *traffic = &use->counts.traffic;
  const char *verb = !traffic->writes ? "read" : !traffic->reads ? "write" : "access";
  uint64_t stride_bytes;
  if (!has_one_stride(&use->counts, &stride_bytes) ||
      stride_bytes <= use->largest_bytes / MAX(use->counts.accesses, 1))
    return (struct short_text){0};
  return short_text(": neighbouring lanes %s with a stride of %s", verb,
                    counted(stride_bytes, "byte").text);
}

void detect_uncoalesced(const struct profile *profile, const struct finding_kind *kind,
                        GArray *findings) {
  g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->accesses && (context->space == PROF_SYMBOL || is_worth_advice(context)))
      add_line_uses(uses, context, is_scattered);
  EACH (struct line_use, use, uses) {
    if (!wastes(use, MIN_WASTED_SEGMENTS))
      continue;
    struct finding finding = uncoalesced(kind, use->context, use->counts.steps,
                                         use->counts.ideal_steps, stride_clause(use).text);
    finding.access = use->stack;
    g_array_append_val(findings, finding);
  }
  if (!profile_has_sites(profile))
    detect_by_launch(profile, kind, findings);
}

static const char *conflict_advice(const struct prof_site_counts *counts) {
  uint64_t stride_bytes;
  if (has_one_stride(counts, &stride_bytes) && stride_bytes >= BANK_ROW_BYTES / 2)
    return "pad each row by one element, so that the lanes start in different banks";
  return "let neighbouring lanes access neighbouring elements";
}

void detect_bank_conflicts(const struct profile *profile, const struct finding_kind *kind,
                           GArray *findings) {
  g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space == PROF_SHARED)
      add_line_uses(uses, context, has_conflicts);
  EACH (struct line_use, use, uses) {
    const struct prof_site_counts *counts = &use->counts;
    if (!wastes(use, MIN_WASTED_PASSES))
      continue;
    struct finding finding = {
        .kind = kind,
        .context = use->context,
        .access = use->stack,
        .bytes = use->context->totals.peak_bytes,
        .weight = (counts->steps - counts->ideal_steps) * BANK_ROW_BYTES,
        .evidence = g_strdup_printf("waves took %s passes through the 32 banks where %s would do%s",
                                    grouped(counts->steps).text, grouped(counts->ideal_steps).text,
                                    stride_clause(use).text),
        .advice = g_strdup(conflict_advice(counts))};
    g_array_append_val(findings, finding);
  }
}
