// Keeps each instance's steps in line with it. The APIs let only one thread at a time change a
// graph or an instance, and none while it is being destroyed.
#include "gpu/graph/instances.h"

#include "base/hash_table.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/graph/clones.h"
#include "gpu/graph/origins.h"

// Guarded by gpu_lock, as are each one's `graph` and `owns_graph`.
static struct hash_table by_handle;
static LIST_HEAD(, instance) instances;

struct instance *instance_find(const void *handle) {
  guarded_lock(&gpu_lock);
  struct instance *instance = handle ? hash_table_get(&by_handle, (uintptr_t)handle) : NULL;
  guarded_unlock(&gpu_lock);
  return instance;
}

static struct own_calls begin_work(struct instance *instance) {
  lock_take(&instance->lock);
  return own_calls_begin(instance->api, instance->device);
}

static void end_work(struct instance *instance, struct own_calls *own) {
  own_calls_end(own);
  lock_drop(&instance->lock);
}

static bool enlist(struct instance *instance) {
  for (size_t i = 0; i < instance->steps->count; i++)
    hash_table_put(&instance->steps_by_node, (uintptr_t)instance->steps->items[i].node,
                   (void *)(i + 1));
  guarded_lock(&gpu_lock);
  bool is_listed = hash_table_put(&by_handle, (uintptr_t)instance->handle, instance);
  if (is_listed)
    LIST_INSERT_HEAD(&instances, instance, link);
  guarded_unlock(&gpu_lock);
  return is_listed;
}

void instance_add(struct api *api, void *handle, void *graph, uint64_t flags) {
  instance_remove(handle); // A reset of the device may have taken one that had this handle.
  if (flags & GRAPH_LAUNCHED_BY_DEVICE) {
    memory_changed_unseen();
    return;
  }
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  struct steps *steps = steps_read(api, graph);
  struct instance *instance = steps ? internal_alloc(sizeof *instance) : NULL;
  if (instance)
    *instance = (struct instance){api,   handle,         api_device(api, NULL),
                                  flags, .steps = steps, .graph = graph};
  if (!instance || !enlist(instance)) {
    steps_free(api, steps);
    internal_free(instance, sizeof *instance);
  }
  own_calls_end(&own);
}

// The caller holds gpu_lock.
static struct instance *instance_of(const void *graph) {
  struct instance *instance;
  LIST_FOREACH (instance, &instances, link)
    if (instance->graph == graph)
      return instance;
  return NULL;
}

static void restore(struct instance *instance) {
  clones_apply(graph_calls(instance->api), instance->handle, instance->steps);
}

// A node of a child graph has no step here.
static struct step *step_of(const struct instance *instance, const void *node) {
  size_t number = node ? (uintptr_t)hash_table_get(&instance->steps_by_node, (uintptr_t)node) : 0;
  struct step *step = number ? &instance->steps->items[number - 1] : NULL;
  return step && step->node ? step : NULL;
}

// From now on, the instances of this graph cannot be given clones. They are still counted by formula.
static void detach_instances(const void *graph) {
  for (;;) {
    guarded_lock(&gpu_lock);
    struct instance *instance = graph ? instance_of(graph) : NULL;
    if (instance)
      instance->graph = NULL;
    guarded_unlock(&gpu_lock);
    if (!instance)
      return;
    struct own_calls own = begin_work(instance);
    restore(instance);
    for (size_t i = 0; i < instance->steps->count; i++)
      instance->steps->items[i].node = NULL;
    end_work(instance, &own);
  }
}

// Its handle, and those of its nodes, may soon be others'.
static void forget_graph(const struct graph_calls *calls, void *graph) {
  if (!graph)
    return;
  detach_instances(graph);
  struct array nodes = {0};
  size_t count = graph_nodes(calls, graph, &nodes) ? nodes.count : 0;
  for (size_t i = 0; i < count; i++) {
    void *node = ((void **)nodes.items)[i];
    origin_forget(node);
    forget_graph(calls, node_child(calls, node));
  }
  array_release(&nodes);
}

void instance_remove(void *handle) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return;
  guarded_lock(&gpu_lock);
  hash_table_remove(&by_handle, (uintptr_t)handle);
  LIST_REMOVE(instance, link);
  struct instance *heir = instance->owns_graph ? instance_of(instance->graph) : NULL;
  if (heir)
    heir->owns_graph = true;
  guarded_unlock(&gpu_lock);

  struct own_calls own = own_calls_begin(instance->api, CURRENT_DEVICE);
  steps_free(instance->api, instance->steps);
  if (instance->owns_graph && !heir) {
    forget_graph(graph_calls(instance->api), instance->graph);
    graph_calls(instance->api)->destroy(instance->graph);
  }
  own_calls_end(&own);
  hash_table_release(&instance->steps_by_node);
  internal_free(instance, sizeof *instance);
}

void instance_restore(void *handle) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return;
  struct own_calls own = begin_work(instance);
  restore(instance);
  end_work(instance, &own);
}

void instance_give_up(void *handle) {
  instance_restore(handle);
  instance_remove(handle);
}

// HIP updates node by node, and may give up half way. It compares the numbers of nodes first.
bool instance_updating(void *handle, void *graph) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return false;
  struct own_calls own = begin_work(instance);
  restore(instance);
  const struct graph_calls *calls = graph_calls(instance->api);
  size_t count = 0;
  bool may_stop_half_way =
      calls->is_hip && !calls->nodes(graph, NULL, &count) && count == instance->steps->count;
  end_work(instance, &own);
  return may_stop_half_way;
}

static bool update(struct instance *instance, void *graph) {
  struct steps *steps = steps_read(instance->api, graph);
  bool is_followed = steps && steps_take_place(steps, instance->steps);
  steps_free(instance->api, is_followed ? instance->steps : steps);
  if (is_followed)
    instance->steps = steps;
  return is_followed;
}

void instance_updated(void *handle, void *graph) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return;
  struct own_calls own = begin_work(instance);
  bool is_followed = update(instance, graph);
  end_work(instance, &own);
  if (!is_followed)
    instance_remove(handle);
}

static bool has_child(const struct steps *steps) {
  for (size_t i = 0; i < steps->count; i++)
    if (steps->items[i].kind == STEP_CHILD)
      return true;
  return false;
}

// If the runtime lets a node inside a child graph be changed, our copy of that would undo it. The
// steps of an instance that libcuda made cannot be read from a runtime's structs.
void instance_changing(void *handle, const void *node) {
  struct instance *instance = instance_find(handle);
  if (instance && (instance->api == &libcuda ||
                   (!step_of(instance, node) && (!instance->graph || has_child(instance->steps)))))
    instance_give_up(handle);
}

// Takes over `newer`, and ends the work.
static void replace_step(struct instance *instance, struct own_calls *own, const void *node,
                         struct step newer) {
  struct step *step = step_of(instance, node);
  bool is_followed = step && step_take_place(&newer, step);
  if (step) {
    step_clear(instance->api, step);
    *step = newer;
  } else {
    step_clear(instance->api, &newer);
  }
  end_work(instance, own);
  if (!is_followed)
    instance_give_up(instance->handle);
}

void instance_set_step(void *handle, const void *node, struct step step) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return;
  struct own_calls own = begin_work(instance);
  replace_step(instance, &own, node, step);
}

void instance_set_params(void *handle, const void *node, enum node_type type, const void *params) {
  struct instance *instance = instance_find(handle);
  if (!instance)
    return;
  struct own_calls own = begin_work(instance);
  replace_step(instance, &own, node, step_from_params(instance->api, type, params));
}

void instance_set_any_params(void *handle, const void *node, const struct node_params *params) {
  const void *inner = params->room;
  if (params->type == NODE_COPY)
    inner = &params->copy.params;
  else if (params->type == NODE_CHILD)
    inner = params->child;
  instance_set_params(handle, node, params->type, inner);
}

void instance_set_enabled(void *handle, const void *node, bool is_enabled) {
  struct instance *instance = instance_find(handle);
  struct step *step = instance ? step_of(instance, node) : NULL;
  if (step)
    step->is_disabled = !is_enabled;
}

bool graph_destroying(struct api *api, void *graph) {
  guarded_lock(&gpu_lock);
  struct instance *instance = graph ? instance_of(graph) : NULL;
  if (instance)
    instance->owns_graph = true;
  guarded_unlock(&gpu_lock);
  if (instance)
    return true;
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  if (graph_calls(api))
    forget_graph(graph_calls(api), graph);
  own_calls_end(&own);
  return false;
}

// The graph of an instance that has this node, or NULL.
static void *graph_with(const void *node) {
  void *graph = NULL;
  guarded_lock(&gpu_lock);
  struct instance *instance;
  LIST_FOREACH (instance, &instances, link)
    if (instance->graph && hash_table_get(&instance->steps_by_node, (uintptr_t)node))
      graph = instance->graph;
  guarded_unlock(&gpu_lock);
  return graph;
}

void node_destroying(struct api *api, void *node) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  const struct graph_calls *calls = node ? graph_calls(api) : NULL;
  if (calls) {
    origin_forget(node);
    forget_graph(calls, node_child(calls, node));
    detach_instances(graph_with(node));
  }
  own_calls_end(&own);
}
