// Finds memory that is in the wrong place for the way it is used.
#include "findings/kinds.h"

enum {
  MANY_HANDOVERS = 4,
  MANY_PASSES = 8,       // Of kernels over pinned memory, each of which crosses the bus.
  HOST_ACCESS_BYTES = 8, // The size assumed for a host access, as only their count is known.
  COLD_SHARE = 16,       // A buffer is cold if no more than 1/16 of its bytes were moved.
  COLD_DENSITY = 5,      // LLVM's threshold: 0.05 accesses per byte and second.
  COLD_LIFETIME_MS = 1000,
};

static uint64_t kernel_bytes(const struct context *context) {
  return context->totals.device.bytes_read + context->totals.device.bytes_written;
}

static bool judge_host_only(struct finding *finding) {
  const struct context *context = finding->context;
  if (context->usage->used_blocks || !context->totals.host_accesses)
    return false;
  finding->change = CHANGE_REMOVE;
  finding->evidence = g_strdup_printf("%s of %s memory that no kernel or copy touched",
                                      amount_text(context).text, space_names[context->space]);
  finding->advice = g_strdup("allocate it with malloc or new");
  return true;
}

static bool judge_device_only(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  if (!knows_host_use(profile, context) || context->totals.host_accesses || !kernel_bytes(context))
    return false;
  finding->traffic_saving = context->space == PROF_PINNED ? kernel_bytes(context) : 0;
  finding->evidence = g_strdup_printf("%s of %s memory that kernels used and the host never did",
                                      amount_text(context).text, space_names[context->space]);
  finding->advice = g_strdup_printf("allocate it with %s", api_name(context, "Malloc").text);
  return true;
}

static bool judge_back_and_forth(struct finding *finding) {
  const struct context *context = finding->context;
  const struct prof_usage *usage = context->usage;
  if (context->space != PROF_MANAGED || (usage->flags & PROF_USE_ADVISED) ||
      usage->handovers / usage->blocks < MANY_HANDOVERS)
    return false;
  finding->evidence = g_strdup_printf(
      "%s of managed memory that went from a kernel to the host and back at least %s",
      amount_text(context).text, counted(usage->handovers, "time").text);
  bool only_reads = !context->totals.device.writes;
  finding->advice = g_strdup_printf(
      "move it ahead of each turn with %s, or call %s with %s%s",
      api_name(context, "MemPrefetchAsync").text, api_name(context, "MemAdvise").text,
      api_name(context, only_reads ? "MemAdviseSetAccessedBy" : "MemAdviseSetPreferredLocation")
          .text,
      only_reads ? " for the GPU" : " for the side that uses more of it");
  return true;
}

static bool judge_pinned_traffic(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  const struct prof_totals *totals = &context->totals;
  if (context->space != PROF_PINNED || !knows_host_use(profile, context) ||
      context->usage->handovers || kernel_bytes(context) / MANY_PASSES < totals->bytes_allocated ||
      kernel_bytes(context) / MANY_PASSES / HOST_ACCESS_BYTES < totals->host_accesses / 2)
    return false;
  finding->traffic_saving = kernel_bytes(context) - 2 * totals->bytes_allocated;
  finding->evidence =
      g_strdup_printf("%s of pinned host memory, of which kernels moved %s",
                      amount_text(context).text, human_bytes(kernel_bytes(context)).text);
  finding->advice = g_strdup_printf("copy it to a buffer from %s, and give the kernels that",
                                    api_name(context, "Malloc").text);
  return true;
}

bool judge_placement(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  return (context->space == PROF_MANAGED || context->space == PROF_PINNED) &&
         is_worth_advice(context) && knows_device_use(profile, context) &&
         (judge_host_only(finding) || judge_device_only(profile, finding) ||
          judge_back_and_forth(finding) || judge_pinned_traffic(profile, finding));
}

static bool judge_cold_buffer(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  uint64_t moved = kernel_bytes(context) + context->totals.copied_out;
  if (!knows_timeline(profile, context) || context->usage->life_launches < MANY_LAUNCHES ||
      !context->totals.device.reads || moved > context->totals.bytes_allocated / COLD_SHARE)
    return false;
  finding->change = CHANGE_REMOVE;
  finding->evidence = g_strdup_printf(
      "%s, of which kernels read and wrote only %s over %s launches", amount_text(context).text,
      human_bytes(kernel_bytes(context)).text, grouped(context->usage->life_launches).text);
  finding->advice = g_strdup("keep it in pinned or managed memory, which kernels can reach too; "
                             "see also export --format placement");
  return true;
}

static bool judge_cold_block(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  const struct prof_mib *mib = &context->totals.mib;
  if (!knows_host_use(profile, context) || !mib->accesses.total ||
      mib->lifetime_ms.min < COLD_LIFETIME_MS || mib->lifetime_density.max >= COLD_DENSITY)
    return false;
  finding->evidence =
      g_strdup_printf("%s, accessed only %s in %s", amount_text(context).text,
                      counted(mib->accesses.total, "time").text,
                      human_duration(mib->lifetime_ms.total / MAX(mib->blocks, 1) * 1000000).text);
  finding->advice = g_strdup(
      g_str_has_prefix(context->stack.frames[0]->function->brief, "operator new")
          ? "keep it apart from hot data: export --format pgo, and build with -fgpu-memprof-use"
          : "map it from a file, or make it again when it is needed");
  return true;
}

bool judge_cold(const struct profile *profile, struct finding *finding) {
  if (!is_worth_advice(finding->context))
    return false;
  return finding->context->space == PROF_HOST ? judge_cold_block(profile, finding)
                                              : judge_cold_buffer(profile, finding);
}
