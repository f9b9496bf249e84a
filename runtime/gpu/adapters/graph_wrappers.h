// The calls on graphs whose signatures HIP and CUDA share.
#pragma once

#include "gpu/adapters/memory_wrappers.h"
#include "gpu/graph/replay.h"

#define LAUNCH_GRAPH(name, stream_mapping)                                                         \
  INTERPOSE(                                                                                       \
      int, API_NOT_FOUND, name, struct replay,                                                     \
      replay_begin(&state, API, call.site, instance, stream_mapping(stream)),                      \
      {                                                                                            \
        if (result && replay_falls_back(&state))                                                   \
          result = real(instance, stream);                                                         \
        replay_end(&state, result);                                                                \
      },                                                                                           \
      (void *, instance), (void *, stream))

#define BEGIN_CAPTURE(name, ...)                                                                   \
  BEFORE(name, (API)->has_captured = true, (void *, stream), ##__VA_ARGS__, (int, mode))
#define BEGIN_CAPTURE_TO_GRAPH(name)                                                               \
  BEGIN_CAPTURE(name, (void *, graph), (const void *, nodes), (const void *, edges),               \
                (size_t, count))

// Graphs.

static inline int destroy_later(void *graph) {
  (void)graph;
  return 0;
}

#define DESTROY_GRAPH(name)                                                                        \
  BEFORE(name, if (graph_destroying(API, graph)) real = destroy_later, (void *, graph))

#define NEW_NODE (void **, out), (void *, graph), (const void *, after), (size_t, after_count)

// Instances.

#define INSTANTIATE(name, flags, ...)                                                              \
  AFTER(name, instance_add(API, *out, graph, flags), (void **, out), (void *, graph), __VA_ARGS__)

#define UPDATE_INSTANCE(name)                                                                      \
  INTERPOSE(                                                                                       \
      int, API_NOT_FOUND, name, bool, state = instance_updating(instance, graph),                  \
      {                                                                                            \
        if (!result)                                                                               \
          instance_updated(instance, graph);                                                       \
        else if (state && result == API_GRAPH_NOT_UPDATED)                                         \
          instance_remove(instance);                                                               \
      },                                                                                           \
      (void *, instance), (void *, graph), (void *, outcome), (void *, last_word))

#define CHANGE_NODE(name, action, ...)                                                             \
  INTERPOSE(                                                                                       \
      int, API_NOT_FOUND, name, int, instance_changing(instance, node), if (!result) { action; },  \
      (void *, instance), (void *, node), __VA_ARGS__)
#define CHANGE_PARAMS(name, type)                                                                  \
  CHANGE_NODE(name, instance_set_params(instance, node, type, params), (const void *, params))
#define CHANGE_COPY(name, copy, ...)                                                               \
  CHANGE_NODE(name,                                                                                \
              instance_set_step(instance, node, (struct step){STEP_TRANSFER, .transfer = (copy)}), \
              __VA_ARGS__)

// The three short forms of a copy node. `wrapper` takes a name, a struct transfer and parameters.
#define SHORT_COPIES(wrapper, name)                                                                \
  wrapper(name##1D, COPY_OF(AT(to), AT(from), LINE(bytes)), (void *, to), (const void *, from),    \
          (size_t, bytes), KIND)                                                                   \
      wrapper(name##ToSymbol, COPY_OF(IN_SYMBOL, AT(from), LINE(bytes)), (const void *, symbol),   \
              (const void *, from), (size_t, bytes), (size_t, offset), KIND)                       \
          wrapper(name##FromSymbol, COPY_OF(AT(to), IN_SYMBOL, LINE(bytes)), (void *, to),         \
                  (const void *, symbol), (size_t, bytes), (size_t, offset), KIND)

// clang-format off
#define COMMON_GRAPH_CALLS(prefix) \
  AFTER(prefix##StreamEndCapture, , (void *, stream), (void **, graph)) \
  DESTROY_GRAPH(prefix##GraphDestroy) \
  BEFORE(prefix##GraphDestroyNode, node_destroying(API, node), (void *, node)) \
  AFTER(prefix##GraphAddMemAllocNode, origin_note_allocation(*out, call.site), NEW_NODE, \
        (void *, params)) \
  INSTANTIATE(prefix##GraphInstantiateWithFlags, flags, (unsigned long long, flags)) \
  BEFORE(prefix##GraphExecDestroy, instance_remove(instance), (void *, instance)) \
  UPDATE_INSTANCE(prefix##GraphExecUpdate) \
  CHANGE_PARAMS(prefix##GraphExecKernelNodeSetParams, NODE_KERNEL) \
  CHANGE_PARAMS(prefix##GraphExecMemcpyNodeSetParams, NODE_COPY) \
  SHORT_COPIES(CHANGE_COPY, prefix##GraphExecMemcpyNodeSetParams) \
  CHANGE_PARAMS(prefix##GraphExecMemsetNodeSetParams, NODE_SET) \
  CHANGE_PARAMS(prefix##GraphExecChildGraphNodeSetParams, NODE_CHILD) \
  CHANGE_PARAMS(prefix##GraphExecHostNodeSetParams, NODE_HOST) \
  CHANGE_NODE(prefix##GraphExecEventRecordNodeSetEvent, , (void *, event)) \
  CHANGE_NODE(prefix##GraphExecEventWaitNodeSetEvent, , (void *, event)) \
  CHANGE_NODE(prefix##GraphExecNodeSetParams, instance_set_any_params(instance, node, params), \
              (const struct node_params *, params)) \
  CHANGE_NODE(prefix##GraphNodeSetEnabled, instance_set_enabled(instance, node, is_enabled), \
              (unsigned, is_enabled))
// clang-format on
