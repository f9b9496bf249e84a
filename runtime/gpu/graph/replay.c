// Goes through an instance's steps as if each were a call of its own.
//
// Launches have to begin before the graph's does. All else is recorded after that has succeeded,
// except in a graph that allocates or frees: its kernels must find their buffers as they begin.
#include "gpu/graph/replay.h"

#include "base/reentrancy.h"
#include "gpu/graph/clones.h"
#include "gpu/launch/timing.h"

typedef void (*step_visitor)(struct replay *replay, struct step *step);

static void visit(struct replay *replay, struct steps *steps, step_visitor visitor) {
  for (size_t i = 0; i < steps->count; i++) {
    struct step *step = &steps->items[steps->order[i]];
    if (step->kind == STEP_CHILD)
      visit(replay, step->child.steps, visitor);
    else if (!step->is_disabled)
      visitor(replay, step);
  }
}

static void visit_all(struct replay *replay, step_visitor visitor) {
  visit(replay, replay->instance->steps, visitor);
}

static void survey(struct replay *replay, struct step *step) {
  replay->room += step->kind == STEP_KERNEL || step->kind == STEP_UNKNOWN;
  replay->has_memory_nodes |= step->kind == STEP_ALLOCATE || step->kind == STEP_FREE;
}

// An allocation of the last launch is still live, and so the driver will refuse this one.
static bool has_live_allocation(const struct steps *steps) {
  for (const struct step *step = steps->items; step < steps->items + steps->count; step++) {
    struct block *block =
        step->kind == STEP_ALLOCATE ? block_find((uintptr_t)step->memory.address) : NULL;
    block_release(block);
    if (block)
      return true;
  }
  return false;
}

static void close_allocation(struct replay *replay, struct step *step) {
  (void)replay;
  if (step->kind == STEP_ALLOCATE)
    block_close(NULL, (uintptr_t)step->memory.address);
}

static void allocate(struct replay *replay, const struct step *step) {
  struct stack launched_at;
  if (!step->memory.stack)
    unwind(replay->site, &launched_at);
  memory_allocated_at(replay->api, step->memory.stack ? step->memory.stack : &launched_at,
                      MEMORY_DEVICE, step->memory.address, step->memory.bytes, replay->stream);
}

static void record_step(struct replay *replay, struct step *step) {
  if (step->launch)
    launch_record(step->launch);
  else if (step->kind == STEP_TRANSFER)
    memory_transferred(&step->transfer);
  else if (step->kind == STEP_ALLOCATE)
    allocate(replay, step);
  else if (step->kind == STEP_FREE)
    block_close(replay->site, (uintptr_t)step->memory.address);
}

static void begin_unknown(struct replay *replay, struct launch *launch) {
  *launch = launch_of(replay->api, (struct dim3){0}, (struct dim3){0}, 0, replay->stream);
  launch_begin_graph(launch, "(graph)");
}

static void begin_kernel(struct replay *replay, struct launch *launch,
                         const struct kernel_params *params) {
  *launch =
      launch_of(replay->api, params->grid, params->group, params->shared_bytes, replay->stream);
  launch->is_graph_node = true;
  launch->kernel = params->kernel;
  launch->arguments = params->arguments;
  launch->extra = params->extra;
  launch_begin(launch);
}

static void begin_step(struct replay *replay, struct step *step) {
  if (step->kind == STEP_KERNEL || step->kind == STEP_UNKNOWN)
    step->launch = &replay->launches[replay->launch_count++];
  if (step->kind == STEP_KERNEL)
    begin_kernel(replay, step->launch, &step->kernel->params);
  else if (step->kind == STEP_UNKNOWN)
    begin_unknown(replay, step->launch);
  if (replay->has_memory_nodes)
    record_step(replay, step);
}

static void begin_timing(struct replay *replay, struct step *step) {
  (void)replay;
  if (step->kind == STEP_KERNEL && step->node)
    timing_begin_node(step->launch, step->node);
}

static void set_nodes(struct replay *replay) {
  struct instance *instance = replay->instance;
  struct own_calls own = own_calls_begin(replay->api, instance->device);
  replay->error_before = own.error_before;
  clones_apply(graph_calls(replay->api), instance->handle, instance->steps);
  own_calls_end(&own);
  visit_all(replay, begin_timing);
}

// Counters are on the stream's device, which kernels on another cannot reach.
static bool can_follow(struct replay *replay) {
  const struct instance *instance = replay->instance;
  if (api_is_capturing(replay->api, replay->stream) ||
      api_device(replay->api, replay->stream) != instance->device)
    return false;
  visit_all(replay, survey);
  if (!(instance->flags & GRAPH_FREES_ON_LAUNCH) && has_live_allocation(instance->steps))
    return false;
  replay->launches = internal_alloc(replay->room * sizeof *replay->launches);
  return replay->launches;
}

void replay_begin(struct replay *replay, struct api *api, const struct call_site *site,
                  void *handle, void *stream) {
  *replay = (struct replay){api, site, stream, .instance = instance_find(handle)};
  if (replay->instance) {
    // libcuda and libcudart launch each other's instances.
    replay->api = replay->instance->api;
    lock_take(&replay->instance->lock);
    if (!can_follow(replay)) {
      lock_drop(&replay->instance->lock);
      replay->instance = NULL;
      instance_restore(handle);
    }
  }
  if (!replay->instance) {
    begin_unknown(replay, &replay->whole);
    return;
  }
  if (replay->has_memory_nodes && replay->instance->flags & GRAPH_FREES_ON_LAUNCH)
    visit_all(replay, close_allocation);
  visit_all(replay, begin_step);
  set_nodes(replay);
}

bool replay_falls_back(struct replay *replay) {
  bool had_clones = false;
  for (size_t i = 0; i < replay->launch_count; i++) {
    struct launch *launch = &replay->launches[i];
    had_clones |= launch->kernel != launch->given_kernel;
  }
  if (!had_clones)
    return false;
  for (size_t i = 0; i < replay->launch_count; i++) {
    struct launch *launch = &replay->launches[i];
    timing_end(launch, API_NOT_FOUND);
    if (launch->kernel != launch->given_kernel)
      launch_abandon(launch);
  }
  if (!replay->error_before)
    replay->api->calls.take_error();
  set_nodes(replay);
  return true;
}

static void forget_launch(struct replay *replay, struct step *step) {
  (void)replay;
  step->launch = NULL;
}

void replay_end(struct replay *replay, int error) {
  if (!replay->instance) {
    launch_end(&replay->whole, error);
    return;
  }
  if (!error && !replay->has_memory_nodes)
    visit_all(replay, record_step);
  if (error)
    visit_all(replay, close_allocation);
  for (size_t i = 0; i < replay->launch_count; i++)
    launch_end(&replay->launches[i], error);
  visit_all(replay, forget_launch);
  internal_free(replay->launches, replay->room * sizeof *replay->launches);
  lock_drop(&replay->instance->lock);
}
