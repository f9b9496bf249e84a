// A clone gets a new slot for each launch. It stays in its node afterwards, since the next launch
// will most likely want one too; whatever else uses the instance has it taken out first.
#include "gpu/graph/clones.h"

#include "base/log.h"

static bool wants_clone(const struct step *step) {
  return step->launch && step->launch->kernel != step->kernel->params.kernel;
}

// Without an instance, it is the node in our copy of a child graph that changes.
static int set_node(const struct graph_calls *calls, void *instance, const struct step *step) {
  struct kernel_params params = step->kernel->params;
  if (wants_clone(step)) {
    params.kernel = step->launch->kernel;
    params.arguments = step->launch->arguments;
    params.extra = step->launch->extra;
  }
  void *node = instance ? step->node : step->kernel->stand_in;
  struct node_params theirs = kernel_params_for(calls, params);
  if (!node)
    return API_NOT_FOUND;
  return instance ? calls->update_kernel(instance, node, theirs.room)
                  : calls->change_kernel(node, theirs.room);
}

static void warn_of_stuck_clone(void) {
  WARN_ONCE("a graph's node would not take its own kernel back; later counts may be too high");
}

// Returns true if the node changed.
static bool apply_to_kernel(const struct graph_calls *calls, void *instance, struct step *step) {
  if (wants_clone(step)) {
    if (!set_node(calls, instance, step)) {
      step->kernel->holds_clone = true;
      return true;
    }
    launch_abandon(step->launch);
  }
  if (!step->kernel->holds_clone)
    return false;
  step->kernel->holds_clone = false;
  if (set_node(calls, instance, step))
    warn_of_stuck_clone();
  return true;
}

static bool apply_to_copy(const struct graph_calls *calls, struct steps *steps) {
  bool has_changed = false;
  for (struct step *step = steps->items; step < steps->items + steps->count; step++) {
    if (step->kind == STEP_KERNEL)
      has_changed |= apply_to_kernel(calls, NULL, step);
    else if (step->kind == STEP_CHILD)
      has_changed |= apply_to_copy(calls, step->child.steps);
  }
  return has_changed;
}

static bool holds_clone(const struct steps *steps) {
  for (const struct step *step = steps->items; step < steps->items + steps->count; step++)
    if ((step->kind == STEP_KERNEL && step->kernel->holds_clone) ||
        (step->kind == STEP_CHILD && holds_clone(step->child.steps)))
      return true;
  return false;
}

static void abandon_clones(struct steps *steps) {
  for (struct step *step = steps->items; step < steps->items + steps->count; step++) {
    if (step->kind == STEP_KERNEL && wants_clone(step))
      launch_abandon(step->launch);
    else if (step->kind == STEP_CHILD)
      abandon_clones(step->child.steps);
  }
}

static bool send_copy(const struct graph_calls *calls, void *instance, const struct step *step) {
  return step->node && !calls->update_child(instance, step->node, step->child.copy);
}

static void apply_to_child(const struct graph_calls *calls, void *instance, struct step *step) {
  struct steps *steps = step->child.steps;
  bool held_clone = holds_clone(steps);
  if (!apply_to_copy(calls, steps) || send_copy(calls, instance, step))
    return;
  abandon_clones(steps);
  apply_to_copy(calls, steps);
  if (!send_copy(calls, instance, step) && held_clone)
    warn_of_stuck_clone();
}

void clones_apply(const struct graph_calls *calls, void *instance, struct steps *steps) {
  for (struct step *step = steps->items; step < steps->items + steps->count; step++) {
    if (step->kind == STEP_KERNEL)
      apply_to_kernel(calls, instance, step);
    else if (step->kind == STEP_CHILD)
      apply_to_child(calls, instance, step);
  }
}
