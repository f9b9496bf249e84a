// Finds blocks with a cache line that threads took turns to write, each to bytes of its own.
#include "analysis/lines.h"
#include "findings/kinds.h"

// The runtime sees only a sample of the writes, so these few stand for many.
enum { MIN_HANDOVERS = 8, WRITES_FOR_EACH_SAMPLE = 64 };

static char *write_text(const struct shared_line *line, int which) {
  g_autofree char *place = line_text(access_frame(line->writes[which].stack));
  return g_strdup_printf("%s at offset %s (%s)", counted(line->writes[which].bytes, "byte").text,
                         grouped(line->writes[which].offset).text, place);
}

static void judge_lines(const struct finding_kind *kind, const struct context *context,
                        GArray *findings) {
  const struct shared_line *worst = NULL;
  uint64_t handovers = 0;
  EACH (struct shared_line, line, context->accesses->shared_lines) {
    handovers += line->handovers >= MIN_HANDOVERS ? line->handovers : 0;
    if (!worst || line->handovers > worst->handovers)
      worst = line;
  }
  if (!worst || !handovers)
    return;
  int lower = worst->writes[1].offset < worst->writes[0].offset;
  g_autofree char *first = write_text(worst, lower), *second = write_text(worst, !lower);
  struct finding finding = {
      .kind = kind,
      .context = context,
      .access = worst->writes[lower].stack,
      .other_access = worst->writes[!lower].stack,
      .bytes = context->totals.peak_bytes,
      .weight = handovers * WRITES_FOR_EACH_SAMPLE * PROF_CACHE_LINE_BYTES,
      .evidence =
          g_strdup_printf("one thread writes %s, and another %s, in one cache line", first, second),
      .advice = g_strdup_printf("give each thread's data %d bytes of its own, or let it sum in a "
                                "local variable; that saves at least %s of a line between threads",
                                PROF_CACHE_LINE_BYTES, counted(handovers, "move").text)};
  g_array_append_val(findings, finding);
}

void detect_false_sharing(const struct profile *profile, const struct finding_kind *kind,
                          GArray *findings) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->accesses && !is_runtimes_own(context))
      judge_lines(kind, context, findings);
}
