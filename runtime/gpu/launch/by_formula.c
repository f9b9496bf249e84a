// The first tier: a launch's counts from its kernel's formula.
#include "gpu/launch/by_formula.h"

#include "abi/device_counters.h"
#include "base/address_space.h"
#include "base/internal_alloc.h"

#include <string.h>

uintptr_t base_address(const struct plan *plan, struct arguments given, uint32_t base) {
  if (plan->bases[base].argument == GPU_NO_ARGUMENT)
    return plan->variables[plan->bases[base].offset].address;
  uintptr_t address;
  memcpy(&address, argument_at(given, plan, plan->bases[base].argument) + plan->bases[base].offset,
         sizeof address);
  return address;
}

// Returns whether they are those of the last run. Addresses are no inputs, so they often are.
static bool set_inputs(struct plan *plan, struct arguments given,
                       const struct prof_dispatch *dispatch) {
  struct formula *formula = &plan->formula;
  bool are_same = plan->has_run;
  for (int axis = 0; axis < 3; axis++) {
    uint32_t size = dispatch->workgroup[axis], count = dispatch->grid[axis] / size;
    are_same &= formula->group_size[axis] == size && formula->group_count[axis] == count;
    formula->group_size[axis] = size;
    formula->group_count[axis] = count;
  }
  for (size_t i = 0; i < plan->input_count; i++) {
    const struct gpu_node *node = &formula->nodes[plan->input_nodes[i]];
    int64_t value = 0;
    memcpy(&value, argument_at(given, plan, node->a) + node->constant, (node->bits + 7) / 8);
    are_same &= plan->inputs[plan->input_nodes[i]] == value;
    plan->inputs[plan->input_nodes[i]] = value;
  }
  return are_same;
}

static bool has_whole_groups(const struct prof_dispatch *dispatch) {
  for (int axis = 0; axis < 3; axis++)
    if (!dispatch->workgroup[axis] || !dispatch->grid[axis] ||
        dispatch->grid[axis] % dispatch->workgroup[axis])
      return false;
  return true;
}

// A formula may take long to fail, so one that keeps failing is seldom tried.
static bool run_formula(struct plan *plan, struct arguments given,
                        const struct prof_dispatch *dispatch) {
  enum { FAILURES_BEFORE_PAUSE = 16, PAUSE = 64 };
  if (!has_whole_groups(dispatch))
    return false;
  if (set_inputs(plan, given, dispatch))
    return plan->has_counts;
  plan->has_run = plan->failures < FAILURES_BEFORE_PAUSE || plan->failures % PAUSE == 0;
  plan->has_counts = plan->has_run && formula_run(&plan->formula, plan->counts);
  plan->failures = plan->has_counts ? 0 : plan->failures + 1;
  return plan->has_counts;
}

// Returns false unless each site stays in one buffer, or outside all.
static bool find_buffers(const struct plan *plan, struct arguments given,
                         struct formula_counts *found) {
  struct buffer *buffer = NULL;
  uintptr_t start = 0, end = 0;
  for (size_t i = 0; i < plan->header.site_count; i++) {
    const struct site_count *counted = &plan->counts[i];
    if (!counted->count)
      continue;
    uintptr_t base = base_address(plan, given, plan->sites[i].base);
    uintptr_t first = base + counted->first_offset, last = base + counted->last_offset;
    if (first < start || first >= end) {
      start = first;
      buffer = buffer_at(first, &end);
    }
    if (last < first || last >= end || (!buffer && (in_heap_zones(first) || in_heap_zones(last))))
      return false;
    if (buffer)
      found->rows[found->count++] =
          (struct formula_count){buffer, plan->sites[i].site, counted->count};
  }
  return true;
}

struct formula_counts *count_by_formula(struct plan *plan, struct arguments given,
                                        const struct prof_dispatch *dispatch,
                                        enum prof_tier_reason *reason) {
  *reason = PROF_WHY_NO_FORMULA_HERE;
  if (!run_formula(plan, given, dispatch))
    return NULL;
  size_t bytes =
      sizeof(struct formula_counts) + plan->header.site_count * sizeof(struct formula_count);
  struct formula_counts *counts = internal_alloc(bytes);
  if (!counts)
    return NULL;
  counts->allocated_bytes = bytes;
  bool stays_in_buffers = find_buffers(plan, given, counts);
  *reason = stays_in_buffers ? PROF_WHY_AFFINE : PROF_WHY_LEAVES_BUFFER;
  if (stays_in_buffers)
    return counts;
  formula_counts_release(counts);
  return NULL;
}

void formula_counts_release(struct formula_counts *counts) {
  if (counts)
    internal_free(counts, counts->allocated_bytes);
}
