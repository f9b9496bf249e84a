// Finds memory that is held for long before, after or between its uses.
#include "findings/kinds.h"

// The usage record, if it is complete and every buffer was used; else NULL. Its figures are the
// minimum over the context's buffers, so a finding is true of each of them.
static const struct prof_usage *timeline_of(const struct profile *profile,
                                            const struct context *context) {
  if (!is_worth_advice(context) || !knows_timeline(profile, context) ||
      context->usage->used_blocks != context->usage->blocks)
    return NULL;
  return context->usage;
}

static struct short_text launches_text(const struct prof_usage *usage, uint64_t launches) {
  return short_text("%s%s launches", usage->blocks > 1 ? "at least " : "", grouped(launches).text);
}

// On the host, a stretch without accesses is long if it lasts a second or more, and at least half
// of the block's lifetime. `stretch_ms` comes from the context's activity record.
static bool judge_host_stretch(const struct profile *profile, struct finding *finding,
                               uint64_t stretch_ms, const char *when, const char *advice) {
  enum { LONG_MS = 1000, NS_PER_MS = 1000000 };
  const struct context *context = finding->context;
  if (!is_worth_advice(context) || !knows_host_use(profile, context) ||
      context->activity->blocks != context->totals.allocs || !context->totals.host_accesses ||
      stretch_ms < MAX(LONG_MS, context->totals.mib.lifetime_ms.max / 2))
    return false;
  finding->evidence =
      g_strdup_printf("%s, not accessed for at least %s %s", amount_text(context).text,
                      human_duration(stretch_ms * NS_PER_MS).text, when);
  finding->advice = g_strdup(advice);
  return true;
}

bool judge_early_alloc(const struct profile *profile, struct finding *finding) {
  finding->change = CHANGE_START_LATER;
  if (finding->context->activity)
    return judge_host_stretch(profile, finding, finding->context->activity->lead_ms,
                              "after its allocation", "allocate it just before its first use");
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->lead_launches < MANY_LAUNCHES)
    return false;
  finding->evidence =
      g_strdup_printf("%s, allocated %s before its first use", amount_text(finding->context).text,
                      launches_text(usage, usage->lead_launches).text);
  finding->advice = usage->blocks > 1 ? g_strdup("allocate each just before its first use")
                                      : g_strdup_printf("allocate it after dispatch %" PRIu64,
                                                        usage->first_use_launches - 1);
  return true;
}

bool judge_late_free(const struct profile *profile, struct finding *finding) {
  finding->change = CHANGE_END_SOONER;
  if (finding->context->activity)
    return judge_host_stretch(profile, finding, finding->context->activity->tail_ms,
                              "at the end of its life", "free it just after its last use");
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->tail_launches < MANY_LAUNCHES)
    return false;
  finding->evidence =
      g_strdup_printf("%s, held for %s after its last use", amount_text(finding->context).text,
                      launches_text(usage, usage->tail_launches).text);
  finding->advice = usage->blocks > 1 ? g_strdup("free each just after its last use")
                                      : g_strdup_printf("free it before dispatch %" PRIu64,
                                                        usage->last_use_launches);
  return true;
}

bool judge_idle(const struct profile *profile, struct finding *finding) {
  // Shorter gaps occur in any iteration, and moving the data to the host would cost more than it
  // saves.
  enum { IDLE_LAUNCHES = 2 * MANY_LAUNCHES };
  finding->change = CHANGE_PAUSE;
  if (finding->context->activity)
    return judge_host_stretch(profile, finding, finding->context->activity->idle_ms,
                              "between two uses", "free it for that stretch, and make it again");
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->idle_launches < IDLE_LAUNCHES ||
      usage->idle_launches < usage->life_launches / 2)
    return false;
  finding->evidence =
      g_strdup_printf("%s, idle for %s between two uses", amount_text(finding->context).text,
                      launches_text(usage, usage->idle_launches).text);
  finding->advice = g_strdup("free it for that stretch, and keep what it holds on the host");
  return true;
}
