// Finds call sites that allocate and free over and over, and hold little at any time.
#include "findings/kinds.h"

#include <string.h>

// A GPU's allocator takes a thousand times longer than malloc, and its free waits for the device.
enum { MANY_HOST_FREES = 1000, MANY_GPU_FREES = 16, FEW_AT_ONCE = 4 };

static bool churns(const struct context *context) {
  const struct prof_totals *totals = &context->totals;
  uint64_t processes = MAX(context->summary.members, 1);
  uint64_t many_frees = context->space == PROF_HOST ? MANY_HOST_FREES : MANY_GPU_FREES;
  bool frees_often = totals->frees / processes >= many_frees;
  bool holds_little = totals->peak_bytes / processes / FEW_AT_ONCE <= totals->mib.size.max &&
                      totals->peak_bytes <= totals->bytes_allocated / MANY_GPU_FREES;
  return frees_often && holds_little && totals->mib.size.max;
}

// A pool, or a stream-ordered allocator such as hipMallocAsync, already reuses its memory.
static bool is_pooled(const struct context *context) {
  return context->space == PROF_POOL || strstr(context->stack.frames[0]->function->brief, "Async");
}

bool judge_churn(const struct profile *profile, struct finding *finding) {
  (void)profile;
  const struct context *context = finding->context;
  const struct prof_totals *totals = &context->totals;
  if (!churns(context) || is_pooled(context) || context->in_driver ||
      !stack_user_frame(&context->stack))
    return false;
  finding->bytes = totals->bytes_allocated;
  finding->evidence = g_strdup_printf("%s, with at most %s live at once", amount_text(context).text,
                                      human_bytes(totals->peak_bytes).text);
  finding->advice = context->space == PROF_DEVICE
                        ? g_strdup_printf("allocate once before the loop and reuse it, or call %s",
                                          api_name(context, "MallocAsync").text)
                        : g_strdup("allocate once before the loop and reuse it");
  return true;
}
