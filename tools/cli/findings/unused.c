// Finds memory that was never used, and writes that nothing read.
#include "findings/kinds.h"

// The pages at a block's ends may be shared with its neighbours, or hold the allocator's own data.
enum { SHARED_BYTES_PER_BLOCK = 2 * 4096 };

static bool device_never_used(const struct profile *profile, const struct context *context) {
  return knows_device_use(profile, context) && !context->usage->used_blocks &&
         (knows_timeline(profile, context) ||
          (knows_host_use(profile, context) && !context->totals.host_accesses));
}

// Linux reports which pages were never touched, which also covers code that is not instrumented.
static bool host_never_used(const struct profile *profile, const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  return context->space == PROF_HOST && has_accesses(context) && has_copies(context) &&
         !has_escaped(context) && ran_to_end(profile) && !totals->host_accesses &&
         !totals->device.reads && !totals->device.writes &&
         totals->mib.size.min >= MIN_HOST_BYTES &&
         totals->untouched_bytes + totals->allocs * SHARED_BYTES_PER_BLOCK >=
             totals->bytes_allocated;
}

bool judge_unused(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  if (!is_worth_advice(context) ||
      !(device_never_used(profile, context) || host_never_used(profile, context)))
    return false;
  finding->change = CHANGE_REMOVE;
  finding->evidence = g_strdup_printf("%s, never used", amount_text(context).text);
  finding->advice = g_strdup("remove the allocation, or make it only where it is needed");
  return true;
}

bool judge_never_read(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  const struct prof_totals *totals = &context->totals;
  if (!is_worth_advice(context) || (context->usage && !knows_device_use(profile, context)))
    return false;
  bool host_is_known = knows_host_use(profile, context) && has_host_detail(context);
  if (!host_is_known && !knows_timeline(profile, context))
    return false;
  struct prof_traffic traffic = totals->device;
  if (context->host_detail)
    traffic_add(&traffic, &context->host_detail->traffic);
  uint64_t written = traffic.bytes_written + totals->copied_in;
  if (traffic.reads || totals->copied_out || !written)
    return false;
  finding->change = CHANGE_REMOVE;
  finding->traffic_saving = written;
  finding->evidence = g_strdup_printf("%s, written (%s) but never read", amount_text(context).text,
                                      human_bytes(written).text);
  finding->advice = g_strdup("remove it with the writes, unless a read is missing; if the source "
                             "reads a value right back, keep that in a local variable");
  return true;
}

static const char *dead_write_noun(const struct prof_usage *usage) {
  if (!usage->dead_sets)
    return "copy";
  return usage->dead_sets == usage->dead_writes ? "memset" : "copy or memset";
}

static bool judge_dead_output(struct finding *finding) {
  const struct access_site *worst = NULL;
  if (!finding->context->accesses)
    return false;
  EACH (struct access_site, site, finding->context->accesses->sites[SIDE_DEVICE])
    if (!worst || site->counts.dead_bytes > worst->counts.dead_bytes)
      worst = site;
  if (!worst || worst->counts.dead_bytes < MIN_BUFFER_BYTES)
    return false;
  finding->access = worst->stack;
  finding->bytes = worst->counts.dead_bytes;
  finding->traffic_saving = worst->counts.dead_bytes;
  finding->evidence =
      g_strdup_printf("%s that a kernel wrote was overwritten before anything read it",
                      human_bytes(worst->counts.dead_bytes).text);
  finding->advice = g_strdup(worst->counts.dead_bytes < worst->counts.traffic.bytes_written
                                 ? "skip this write in the launches whose output is not used"
                                 : "remove this write, unless a read is missing");
  return true;
}

bool judge_dead_copy(const struct profile *profile, struct finding *finding) {
  const struct context *context = finding->context;
  if (!is_worth_advice(context) || !knows_timeline(profile, context))
    return false;
  if (context->usage->dead_bytes < MIN_BUFFER_BYTES)
    return judge_dead_output(finding);
  const struct prof_usage *usage = context->usage;
  const char *noun = dead_write_noun(usage);
  finding->bytes = usage->dead_bytes;
  finding->traffic_saving = usage->dead_bytes;
  finding->evidence =
      usage->dead_writes == 1
          ? g_strdup_printf("a %s of %s was overwritten before anything read it", noun,
                            human_bytes(usage->dead_bytes).text)
          : g_strdup_printf("a %s was overwritten before anything read it, %s, %s in all", noun,
                            counted(usage->dead_writes, "time").text,
                            human_bytes(usage->dead_bytes).text);
  finding->advice = g_strdup_printf("remove the earlier %s", noun);
  return true;
}
