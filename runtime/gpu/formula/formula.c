// Runs a formula's steps.
#include "gpu/formula/formula.h"

#include "gpu/formula/points.h"
#include "gpu/formula/value.h"

#include <string.h>

// In nodes evaluated. It holds a formula that fails to about a millisecond.
enum { BUDGET = 20000 };

struct run {
  struct evaluation state;
  struct site_count *sites;
};

static bool run_steps(struct run *run, uint16_t index, int turn_variable);

static bool run_where(struct run *run, const struct affine *at_most_zero, uint16_t index,
                      int turn_variable) {
  struct evaluation *state = &run->state;
  if (!region_constrain(&state->region, at_most_zero))
    return false;
  bool is_done = run_steps(run, index, turn_variable);
  state->region.constraint_count--;
  return is_done;
}

static bool run_in_two_regions(struct run *run, uint16_t index, int turn_variable) {
  struct affine lower = run->state.split, upper = affine_negated(&lower);
  upper.constant++;
  run->state.wants_split = false;
  return run_where(run, &lower, index, turn_variable) &&
         run_where(run, &upper, index, turn_variable);
}

static bool add_access(struct run *run, const struct gpu_step *step, uint64_t points) {
  struct evaluation *state = &run->state;
  struct value offset;
  if (!evaluate_number(state, step->node, true, &offset))
    return false;
  int64_t first = (int64_t)region_min(&state->region, &offset.form);
  int64_t last = (int64_t)(region_max(&state->region, &offset.form) + offset.slack);
  struct site_count *site = &run->sites[step->subject];
  if (!site->count || first < site->first_offset)
    site->first_offset = first;
  if (!site->count || last > site->last_offset)
    site->last_offset = last;
  return !__builtin_add_overflow(site->count, points, &site->count);
}

static bool are_same(const struct value *a, const struct value *b) {
  return !a->slack && !b->slack && a->form.constant == b->form.constant &&
         memcmp(a->form.factors, b->form.factors, sizeof a->form.factors) == 0;
}

// A loop that runs until two values are equal ends only if their difference meets 0 on its way.
static bool reaches_zero(const struct region *region, const struct affine *rising, int turn) {
  bool does = region_max(region, rising) <= 0 && rising->constant % rising->factors[turn] == 0;
  for (int v = 0; v < VARIABLES; v++)
    does &= rising->factors[v] % rising->factors[turn] == 0;
  return does;
}

// Finds a form that is at most 0 while the loop goes on, and that rises with each turn.
static bool find_rising_form(const struct evaluation *state, const struct gpu_step *step,
                             const struct value *difference, int turn, struct affine *rising) {
  bool is_equality = state->formula->nodes[step->node].operation == GPU_EQUAL;
  bool is_while = step->action == GPU_LOOP_WHILE;
  if (difference->slack || !difference->form.factors[turn] || (is_equality && is_while))
    return false;
  bool is_negated = is_equality ? difference->form.factors[turn] < 0 : !is_while;
  *rising = is_negated ? affine_negated(&difference->form) : difference->form;
  if (is_equality && !reaches_zero(&state->region, rising, turn))
    return false;
  rising->constant += is_equality || is_while;
  return rising->factors[turn] > 0;
}

static bool run_one_turn(struct run *run, const struct gpu_step *step, int turn) {
  bool holds;
  run->state.turns[step->subject] = (struct value){0};
  return evaluate_condition(&run->state, step->node, &holds) &&
         holds != (step->action == GPU_LOOP_WHILE) && run_steps(run, step->other, turn + 1);
}

// A turn runs if the loop went on after the one before. The first runs in any case, so the region
// must lie where the loop would also have gone on after a turn before the first.
static bool run_loop(struct run *run, const struct gpu_step *step, int turn) {
  struct evaluation *state = &run->state;
  struct value *turns = &state->turns[step->subject], difference, in_all_turns;
  *turns = (struct value){0};
  turns->form.factors[turn] = 1;
  struct affine rising;
  if (!evaluate_difference(state, step->node, &difference))
    return false;
  if (!find_rising_form(state, step, &difference, turn, &rising) ||
      region_min(&state->region, &rising) > 0)
    return run_one_turn(run, step, turn);

  __int128 last_turn = -region_min(&state->region, &rising) / rising.factors[turn] + 1;
  struct value runs = {.form = rising};
  runs.form.constant -= rising.factors[turn];
  bool first_runs;
  if (!is_at_most_zero(state, &runs, &first_runs) || !first_runs || last_turn >= MAX_EXTENT - 1)
    return false;

  state->region.extents[turn] = (int64_t)last_turn + 1;
  bool is_done = evaluate_difference(state, step->node, &in_all_turns) &&
                 are_same(&difference, &in_all_turns) &&
                 run_where(run, &runs.form, step->other, turn + 1);
  state->region.extents[turn] = 1;
  state->wants_split = false;

  rising.factors[turn] = 0;
  bool all_end_together = affine_is_constant(&rising);
  *turns = (struct value){.form = {.constant = all_end_together ? last_turn : 0},
                          .slack = all_end_together ? 0 : (uint64_t)last_turn};
  return is_done;
}

// `turn_variable` is the one for the next loop that starts.
static bool run_steps(struct run *run, uint16_t index, int turn_variable) {
  struct evaluation *state = &run->state;
  uint64_t points;
  if (!count_points(&state->region, &state->budget, &points))
    return false;
  while (points) {
    const struct gpu_step *step = &state->formula->steps[index];
    bool is_done = true, holds = false;
    if (step->action == GPU_END)
      return true;
    if (step->action == GPU_ACCESS)
      is_done = add_access(run, step, points);
    else if (step->action == GPU_BIND)
      state->phis[step->subject] = step->node;
    else if (step->action == GPU_BRANCH)
      is_done = evaluate_condition(state, step->node, &holds);
    else
      is_done = run_loop(run, step, turn_variable);
    if (!is_done)
      return state->wants_split && run_in_two_regions(run, index, turn_variable);
    index = holds ? step->other : step->next;
  }
  return true;
}

bool formula_run(const struct formula *formula, struct site_count *sites) {
  struct run run = {.state = {.formula = formula, .budget = BUDGET}, .sites = sites};
  int64_t *extents = run.state.region.extents;
  for (int axis = 0; axis < 3; axis++) {
    extents[FIRST_ITEM_VARIABLE + axis] = formula->group_size[axis];
    extents[FIRST_GROUP_VARIABLE + axis] = formula->group_count[axis];
  }
  for (int v = FIRST_TURN_VARIABLE; v < VARIABLES; v++)
    extents[v] = 1;
  memset(sites, 0, formula->site_count * sizeof *sites);
  return run_steps(&run, formula->step_count - 1, FIRST_TURN_VARIABLE);
}
