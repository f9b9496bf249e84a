// Finds memory that is held for long before, after or between its uses.
#include "findings/kinds.h"

// The figures are the least over a context's buffers, so what is said holds for each of them.
static const struct prof_usage *timeline_of(const struct profile *profile,
                                            const struct context *context) {
  return is_worth_advice(context) && knows_timeline(profile, context) &&
                 context->usage->used_blocks == context->usage->blocks
             ? context->usage
             : NULL;
}

static struct phrase launches_text(const struct prof_usage *usage, uint64_t launches) {
  return phrase("%s%s launches", usage->blocks > 1 ? "at least " : "", grouped(launches).text);
}

bool judge_early_alloc(const struct profile *profile, struct finding *finding) {
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->lead_launches < MANY_LAUNCHES)
    return false;
  finding->change = CHANGE_START_LATER;
  finding->evidence =
      g_strdup_printf("%s, allocated %s before its first use", amount_text(finding->context).text,
                      launches_text(usage, usage->lead_launches).text);
  finding->advice = usage->blocks > 1 ? g_strdup("allocate each just before its first use")
                                      : g_strdup_printf("allocate it after dispatch %" PRIu64,
                                                        usage->first_use_launches - 1);
  return true;
}

bool judge_late_free(const struct profile *profile, struct finding *finding) {
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->tail_launches < MANY_LAUNCHES)
    return false;
  finding->change = CHANGE_END_SOONER;
  finding->evidence =
      g_strdup_printf("%s, held for %s after its last use", amount_text(finding->context).text,
                      launches_text(usage, usage->tail_launches).text);
  finding->advice = usage->blocks > 1 ? g_strdup("free each just after its last use")
                                      : g_strdup_printf("free it before dispatch %" PRIu64,
                                                        usage->last_use_launches);
  return true;
}

bool judge_idle(const struct profile *profile, struct finding *finding) {
  // Shorter gaps are the rhythm of any iteration, and a move to the host would cost more.
  enum { IDLE_LAUNCHES = 2 * MANY_LAUNCHES };
  const struct prof_usage *usage = timeline_of(profile, finding->context);
  if (!usage || usage->idle_launches < IDLE_LAUNCHES ||
      usage->idle_launches < usage->life_launches / 2)
    return false;
  finding->change = CHANGE_PAUSE;
  finding->evidence =
      g_strdup_printf("%s, idle for %s between two uses", amount_text(finding->context).text,
                      launches_text(usage, usage->idle_launches).text);
  finding->advice = g_strdup("free it for that stretch, and keep what it holds on the host");
  return true;
}
