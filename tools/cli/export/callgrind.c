// Exports the traffic of each source line in Callgrind's format, for KCachegrind.
#include "analysis/lines.h"
#include "export/export.h"
#include "support/message.h"
#include "support/numbering.h"

// The format numbers its names, so that any text can follow the number.
static void write_name(FILE *out, const char *key, struct numbering *names, const char *name) {
  size_t known = names->items->len;
  unsigned number = number_of(names, intern(*name ? name : "???"));
  g_autofree char *text = printable(names->items->pdata[number - 1]);
  fprintf(out, "%s=(%u)%s%s\n", key, number, number > known ? " " : "", number > known ? text : "");
}

static void write_costs(FILE *out, const struct prof_traffic *traffic) {
  fprintf(out, " %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", traffic->bytes_read,
          traffic->bytes_written, traffic->reads, traffic->writes);
}

static void write_callgrind(const struct profile *profile, FILE *out) {
  enum prof_space space = export_space(PROF_SPACES);
  g_autoptr(GArray) uses = NEW_ARRAY(struct line_use);
  EACH_POINTER (struct context, context, profile->contexts)
    if (context->space == space || (context->space != PROF_POOL && context->space != PROF_SHARED))
      add_line_uses(uses, context, NULL);
  if (!uses->len)
    fail("no line accessed any allocation: %s", why_no_lines(profile));
  g_array_sort(uses, compare_lines);
  g_autofree char *command = printable(profile_process(profile, 0)->command);
  fprintf(out,
          "# callgrind format\nversion: 1\ncreator: gpu-memprof " GPU_MEMPROF_VERSION "\ncmd: %s\n"
          "positions: line\nevent: BytesRead : Bytes read\nevent: BytesWritten : Bytes written\n"
          "events: BytesRead BytesWritten Reads Writes\n\n",
          command);
  struct numbering files = numbering_new(), functions = numbering_new();
  struct prof_traffic total = {0};
  EACH (struct line_use, use, uses) {
    write_name(out, "fl", &files, use->frame ? use->frame->file : "");
    write_name(out, "fn", &functions, use->frame ? use->frame->function->full : "");
    fprintf(out, "%u", use->frame ? use->frame->line : 0);
    write_costs(out, &use->counts.traffic);
    traffic_add(&total, &use->counts.traffic);
  }
  fputs("\ntotals:", out);
  write_costs(out, &total);
  numbering_clear(&files);
  numbering_clear(&functions);
}

const struct exporter callgrind_exporter = {.name = "callgrind",
                                            .description =
                                                "the traffic of each source line, for KCachegrind",
                                            .write = write_callgrind};
