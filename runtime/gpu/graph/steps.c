// Reads a graph's nodes into steps.
#include "gpu/graph/steps.h"

#include "base/hash.h"
#include "gpu/graph/order.h"
#include "gpu/graph/origins.h"

#include <string.h>

enum { ARGUMENT_ALIGNMENT = 16 };

static struct steps *read_steps(struct api *api, void *graph);

static bool copy_pointed_arguments(struct kernel_step *step, void *const *given,
                                   const uint32_t *sizes, size_t count) {
  size_t bytes = 0;
  for (size_t i = 0; i < count; i++)
    bytes += round_up(sizes[i], ARGUMENT_ALIGNMENT);
  char *value = array_grow(&step->values, 1, bytes);
  void **pointers = array_grow(&step->pointers, sizeof *pointers, count);
  if (!value || !pointers || (count && !given))
    return false;
  for (size_t i = 0; i < count; i++) {
    pointers[i] = memcpy(value, given[i], sizes[i]);
    value += round_up(sizes[i], ARGUMENT_ALIGNMENT);
  }
  step->params.arguments = pointers;
  return true;
}

static bool copy_packed_arguments(struct kernel_step *step, void *const *extra) {
  size_t bytes;
  const void *packed = arguments_named_buffer(extra, &bytes);
  if (!packed || !array_grow(&step->values, 1, bytes))
    return false;
  memcpy(step->values.items, packed, bytes);
  arguments_name_buffer(step->extra, step->values.items, &step->values.count);
  step->params.extra = step->extra;
  return true;
}

static bool copy_arguments(struct api *api, struct kernel_step *step, struct kernel_params given) {
  size_t count = launch_argument_sizes(api, given.kernel, NULL, 0);
  step->is_instrumented = count != SIZE_MAX;
  if (!step->is_instrumented)
    return true;
  if (given.extra && !given.arguments)
    return copy_packed_arguments(step, given.extra);
  struct array sizes = {0};
  bool is_copied = array_grow(&sizes, sizeof(uint32_t), count) &&
                   launch_argument_sizes(api, given.kernel, sizes.items, count) == count &&
                   copy_pointed_arguments(step, given.arguments, sizes.items, count);
  array_release(&sizes);
  return is_copied;
}

static struct step kernel_step(struct api *api, struct kernel_params given) {
  struct step step = {STEP_KERNEL, .kernel = internal_alloc(sizeof *step.kernel)};
  if (!step.kernel)
    return (struct step){.kind = STEP_UNKNOWN};
  step.kernel->params = given;
  step.kernel->params.arguments = NULL;
  step.kernel->params.extra = NULL;
  if (!copy_arguments(api, step.kernel, given))
    step_clear(api, &step);
  return step;
}

static void find_stand_ins(const struct graph_calls *calls, struct steps *steps, void *copy) {
  for (struct step *step = steps->items; copy && step < steps->items + steps->count; step++) {
    void *stand_in;
    bool is_wanted = step->kind == STEP_KERNEL || step->kind == STEP_CHILD;
    if (!is_wanted || calls->find_in_clone(&stand_in, step->node, copy))
      continue;
    if (step->kind == STEP_KERNEL)
      step->kernel->stand_in = stand_in;
    else
      find_stand_ins(calls, step->child.steps, node_child(calls, stand_in));
  }
}

// The program may change or destroy `graph` at any time, so the copy cannot wait until it is needed.
static void copy_child(const struct graph_calls *calls, struct step *step, void *graph) {
  void *copy;
  if (step->kind != STEP_CHILD || !graph || !steps_have_instrumented_kernel(step->child.steps) ||
      calls->clone(&copy, graph))
    return;
  step->child.copy = copy;
  find_stand_ins(calls, step->child.steps, copy);
}

static struct step child_step(struct api *api, void *graph) {
  struct steps *steps = graph ? read_steps(api, graph) : NULL;
  return (struct step){steps ? STEP_CHILD : STEP_UNKNOWN, .child = {.steps = steps}};
}

struct step step_from_params(struct api *api, enum node_type type, const void *params) {
  const struct graph_calls *calls = graph_calls(api);
  switch (type) {
  case NODE_KERNEL:
    return kernel_step(api, kernel_params_from(calls, params));
  case NODE_COPY:
    return (struct step){STEP_TRANSFER, .transfer = api == &libcuda ? transfer_of_libcuda_3d(params)
                                                                    : transfer_of_3d(params)};
  case NODE_SET:
    return (struct step){STEP_TRANSFER, .transfer = set_params_transfer(calls, params)};
  case NODE_CHILD: {
    struct step step = child_step(api, (void *)params);
    copy_child(calls, &step, (void *)params);
    return step;
  }
  default: {
    bool only_orders = type >= NODE_HOST && type <= NODE_SEMAPHORE_WAIT;
    return (struct step){.kind = only_orders ? STEP_NOTHING : STEP_UNKNOWN};
  }
  }
}

static struct step allocation_step(void *node, const struct allocation_params *params) {
  struct stack *stack = internal_alloc(sizeof *stack);
  if (stack && !origin_stack(node, stack)) {
    internal_free(stack, sizeof *stack);
    stack = NULL;
  }
  return (struct step){STEP_ALLOCATE, .memory = {params->address, params->bytes, stack}};
}

static bool moves_bytes(int type) {
  return type == NODE_COPY || type == NODE_SET || type == HIP_NODE_COPY_FROM_SYMBOL ||
         type == HIP_NODE_COPY_TO_SYMBOL;
}

static struct step read_step(struct api *api, void *node, int type) {
  const struct graph_calls *calls = graph_calls(api);
  struct node_params params = {0};
  struct step step = {.kind = STEP_TRANSFER};
  if (moves_bytes(type) && origin_transfer(node, &step.transfer))
    return step;
  int error = 0;
  if (type == NODE_KERNEL)
    error = calls->kernel(node, params.room);
  else if (type == NODE_COPY)
    error = calls->is_hip || calls->copy(node, params.room);
  else if (type == NODE_SET)
    error = calls->set(node, params.room);
  else if (type == NODE_CHILD)
    return child_step(api, node_child(calls, node));
  else if (type == NODE_ALLOCATE && !calls->allocation(node, params.room))
    return allocation_step(node, &params.allocation);
  else if (type == NODE_FREE && !calls->freed(node, &params.freed))
    return (struct step){STEP_FREE, .memory = {.address = params.freed}};
  return error ? (struct step){.kind = STEP_UNKNOWN} : step_from_params(api, type, params.room);
}

static size_t steps_bytes(size_t count) {
  return sizeof(struct steps) + count * (sizeof(struct step) + sizeof(size_t));
}

static bool fill_steps(struct api *api, struct steps *steps, const struct array *nodes) {
  const struct graph_calls *calls = graph_calls(api);
  steps->count = nodes->count;
  steps->order = (size_t *)(steps->items + steps->count);
  if (!order_nodes(calls, nodes, steps->order, &steps->shape))
    return false;
  for (size_t i = 0; i < steps->count; i++) {
    void *node = ((void **)nodes->items)[i];
    int type = node_type(calls, node);
    if (type == NODE_UNKNOWN)
      return false;
    steps->items[i] = read_step(api, node, type);
    steps->items[i].node = node;
    steps->shape = hash_step(steps->shape, type);
  }
  return true;
}

static struct steps *read_steps(struct api *api, void *graph) {
  struct array nodes = {0};
  struct steps *steps = graph_nodes(graph_calls(api), graph, &nodes)
                            ? internal_alloc(steps_bytes(nodes.count))
                            : NULL;
  if (steps && !fill_steps(api, steps, &nodes)) {
    steps_free(api, steps);
    steps = NULL;
  }
  array_release(&nodes);
  return steps;
}

struct steps *steps_read(struct api *api, void *graph) {
  const struct graph_calls *calls = graph_calls(api);
  struct steps *steps = calls ? read_steps(api, graph) : NULL;
  for (size_t i = 0; steps && i < steps->count; i++)
    if (steps->items[i].kind == STEP_CHILD)
      copy_child(calls, &steps->items[i], node_child(calls, steps->items[i].node));
  return steps;
}

void step_clear(struct api *api, struct step *step) {
  if (step->kind == STEP_KERNEL) {
    array_release(&step->kernel->values);
    array_release(&step->kernel->pointers);
    internal_free(step->kernel, sizeof *step->kernel);
  } else if (step->kind == STEP_ALLOCATE) {
    internal_free(step->memory.stack, sizeof *step->memory.stack);
  } else if (step->kind == STEP_CHILD) {
    steps_free(api, step->child.steps);
    if (step->child.copy)
      graph_calls(api)->destroy(step->child.copy);
  }
  step->kind = STEP_UNKNOWN;
}

void steps_free(struct api *api, struct steps *steps) {
  if (!steps)
    return;
  for (size_t i = 0; i < steps->count; i++)
    step_clear(api, &steps->items[i]);
  internal_free(steps, steps_bytes(steps->count));
}

bool step_take_place(struct step *newer, const struct step *older) {
  newer->node = older->node;
  newer->is_disabled = older->is_disabled;
  return newer->kind != STEP_CHILD ||
         (older->kind == STEP_CHILD && steps_take_place(newer->child.steps, older->child.steps));
}

bool steps_take_place(struct steps *newer, const struct steps *older) {
  bool is_alike = newer->count == older->count && newer->shape == older->shape;
  for (size_t i = 0; is_alike && i < newer->count; i++)
    is_alike = step_take_place(&newer->items[i], &older->items[i]);
  return is_alike;
}

bool steps_have_instrumented_kernel(const struct steps *steps) {
  for (const struct step *step = steps->items; step < steps->items + steps->count; step++)
    if ((step->kind == STEP_KERNEL && step->kernel->is_instrumented) ||
        (step->kind == STEP_CHILD && steps_have_instrumented_kernel(step->child.steps)))
      return true;
  return false;
}
