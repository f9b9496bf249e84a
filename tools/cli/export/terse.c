// Exports MemProf's terse text: a MIB line for each context, and then the stacks.
#include "export/export.h"

#include <string.h>

// MemProf cuts the average off after two decimals.
static void write_range(FILE *out, const struct prof_range *range, uint64_t blocks) {
  unsigned hundredths = (__uint128_t)(range->total % blocks) * 100 / blocks;
  fprintf(out, "/%" PRIu64 ".%02u/%" PRIu64 "/%" PRIu64, range->total / blocks, hundredths,
          range->min, range->max);
}

static void write_mib(FILE *out, const struct context *context) {
  const struct prof_mib *mib = &context->totals.mib;
  fprintf(out, "MIB:%" PRIu64 "/%" PRIu64, context->stack_id, mib->blocks);
  write_range(out, &mib->size, mib->blocks);
  write_range(out, &mib->accesses, mib->blocks);
  write_range(out, &mib->lifetime_ms, mib->blocks);
  fprintf(out, "/%" PRIu64 "/%" PRIu64 "/%" PRIu64 "/%" PRIu64 "\n", mib->migrated,
          mib->lifetime_overlaps, mib->same_alloc_cpu, mib->same_dealloc_cpu);
}

static void write_frame(FILE *out, size_t number, const struct frame *frame) {
  g_autoptr(GString) text = g_string_new(NULL);
  if (*frame->function->full)
    g_string_append_printf(text, " in %s", frame->function->full);
  if (frame->line)
    g_string_append_printf(text, " %s:%u", frame->file, frame->line);
  else if (*frame->module)
    g_string_append_printf(text, " (%s+0x%" PRIx64 ")", frame->module, frame->offset);
  if (frame->line && frame->column)
    g_string_append_printf(text, ":%u", frame->column);
  g_autofree char *line = printable(text->str);
  fprintf(out, "    #%zu 0x%012" PRIx64 "%s\n", number, frame->offset, line);
}

static bool has_mib(const struct context *context) {
  return context->totals.mib.blocks && prof_is_allocated(context->space);
}

static void write_terse(const struct profile *profile, FILE *out) {
  EACH_POINTER (struct context, context, profile->contexts)
    if (has_mib(context))
      write_mib(out, context);
  EACH_POINTER (struct context, context, profile->contexts) {
    if (!has_mib(context))
      continue;
    fprintf(out, "Stack for id %" PRIu64 ":\n", context->stack_id);
    for (size_t i = 0; i < context->stack.depth; i++)
      write_frame(out, i, context->stack.frames[i]);
    if (context->label) {
      g_autofree char *label = printable(context_name(context));
      fprintf(out, "    Its label is %s.\n", label);
    }
    if (!has_accesses(context))
      fputs("    Its accesses were not all measured.\n", out);
    fputc('\n', out);
  }
}

const struct exporter terse_exporter = {
    .name = "terse", .description = "MemProf's MIB lines and stacks", .write = write_terse};
