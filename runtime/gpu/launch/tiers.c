// Chooses how a launch is counted: by formula, by a clone that counts blocks, or by one that looks
// up every address. Each is taken only if the one before cannot be exact.
#include "gpu/launch/tiers.h"

#include "base/address_space.h"
#include "base/internal_alloc.h"
#include "gpu/buffers/host_use.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/launch/variables.h"
#include "options/options.h"

#include <string.h>

// The driver may run any copy of a template, so a formula serves only if all have the same one.
static bool have_same_formula(struct launch *launch, struct kernel *copy, const struct plan *plan) {
  if (!copy->next_same_handle)
    return true;
  for (; copy; copy = copy->next_same_handle) {
    const struct plan *other = kernel_plan(copy, launch->device);
    if (!other || other->hash != plan->hash)
      return false;
  }
  return true;
}

static void adopt_if_in_heap(uintptr_t address) {
  if (in_heap_zones(address))
    block_adopt_from_heap(address);
}

// A kernel can use malloc's memory where the host and the device share theirs.
static void adopt_heap_blocks(const struct plan *plan, struct arguments given) {
  for (uint32_t base = 0; base < plan->header.base_count; base++)
    adopt_if_in_heap(base_address(plan, given, base));
  for (uint32_t i = 0; plan->header.untraced_count && i < plan->header.argument_count; i++) {
    const char *argument = argument_at(given, plan, i);
    for (uint32_t at = 0; at + WORD_BYTES <= plan->arguments[i].bytes; at += WORD_BYTES) {
      uintptr_t word;
      memcpy(&word, argument + at, sizeof word);
      adopt_if_in_heap(word);
    }
  }
}

static void sample_host_use(const struct plan *plan, struct arguments given) {
  if (plan->header.untraced_count) {
    host_use_sample_all();
    return;
  }
  for (uint32_t base = 0; base < plan->header.base_count; base++) {
    uintptr_t end;
    struct buffer *buffer = buffer_at(base_address(plan, given, base), &end);
    while (buffer && buffer->parent)
      buffer = buffer->parent;
    host_use_sample(buffer);
  }
}

static enum prof_tier_reason why_no_formula(const struct gpu_plan *plan, bool copies_agree) {
  if (plan->features & (GPU_DETAIL | GPU_NAIVE) || options.first_tier > PROF_TIER_FORMULA)
    return PROF_WHY_BUILD;
  if (plan->untraced_count)
    return PROF_WHY_UNTRACED;
  if (!plan->step_count)
    return PROF_WHY_NOT_AFFINE;
  return copies_agree ? PROF_WHY_AFFINE : PROF_WHY_COPIES;
}

// Sets the tier and its reason. Returns which clone runs if it is not the first tier.
static enum clone_kind decide(struct launch *launch, struct plan *plan, bool copies_agree) {
  struct prof_dispatch *dispatch = &launch->dispatch;
  enum prof_tier_reason reason = why_no_formula(&plan->header, copies_agree);
  if (reason == PROF_WHY_AFFINE)
    launch->counts = count_by_formula(plan, launch->given, dispatch, &reason);
  bool can_count_blocks = plan->header.site_count && options.first_tier <= PROF_TIER_BLOCKS;
  if (!launch->counts && can_count_blocks && buffers_may_share_pointers()) {
    can_count_blocks = false;
    reason = reason == PROF_WHY_UNTRACED ? reason : PROF_WHY_POOL;
  }
  dispatch->tier_reason = reason;
  if (launch->counts)
    dispatch->tier = PROF_TIER_FORMULA;
  else if (can_count_blocks && !plan->header.untraced_count)
    dispatch->tier = PROF_TIER_BLOCKS;
  else
    dispatch->tier = PROF_TIER_LOOKUP;
  return can_count_blocks ? BLOCKS_CLONE : LOOKUP_CLONE;
}

static bool prepare_clone(struct launch *launch, const void *clone, struct plan *plan) {
  const struct prof_dispatch *dispatch = &launch->dispatch;
  struct result *result = launch->result;
  uint64_t sites = result->has_rows ? plan->header.untraced_count : plan->header.lookup_count;
  uint64_t groups = max_u64(dispatch->grid[0] / max_u64(dispatch->workgroup[0], 1), 1);
  struct slot_needs needs = {sites, groups, .is_in_order = !launch->is_graph_node};
  result->slot = clone ? slot_send(launch->device, plan, needs, launch->stream) : NULL;
  if (!result->slot)
    return false;
  struct arguments changed;
  launch->clone_arguments =
      arguments_add_slot(launch->given, plan, slot_address(result->slot), &changed);
  if (!launch->clone_arguments)
    return false;
  launch->kernel = clone;
  launch->arguments = changed.pointers;
  launch->extra = changed.extra;
  return true;
}

void choose_tier(struct launch *launch, struct kernel *kernel) {
  struct kernel *counted = kernel_instrumented_copy(kernel);
  if (!counted)
    return;
  launch->dispatch.state = PROF_COUNTERS_LOST;
  struct plan *plan = launch->device ? kernel_plan(counted, launch->device) : NULL;
  if (!plan || !arguments_are_whole(launch->given, plan))
    return;
  struct result *result = internal_alloc(sizeof *result);
  if (!result)
    return;
  bool copies_agree = have_same_formula(launch, kernel, plan);
  adopt_heap_blocks(plan, launch->given);
  if (plan->header.features & GPU_DETAIL)
    variables_fit_launch(plan, launch->device, counted->code,
                         launch->dispatch.lds_bytes - kernel->resources.lds_bytes);

  guarded_lock(&gpu_lock);
  if (host_use_is_watched())
    sample_host_use(plan, launch->given);
  plan->references++;
  result->plan = plan;
  buffer_view_open(&result->view);
  enum clone_kind kind = decide(launch, plan, copies_agree);
  guarded_unlock(&gpu_lock);

  launch->result = result;
  launch->dispatch.state = PROF_MEASURED;
  result->has_rows = kind == BLOCKS_CLONE;
  if (!launch->counts &&
      !prepare_clone(launch, kernel_clone(counted, kind, launch->given_kernel), plan))
    launch_abandon(launch);
}
