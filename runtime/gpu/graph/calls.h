// The calls through which the runtime reads and changes graphs, and the structs that they take.
#pragma once

#include "base/array.h"
#include "gpu/buffers/copy_3d.h"
#include "gpu/launch/launch.h"

enum node_type {
  NODE_UNKNOWN = -1,
  NODE_KERNEL = 0,
  NODE_COPY = 1,
  NODE_SET = 2,
  NODE_HOST = 3,
  NODE_CHILD = 4,
  NODE_SEMAPHORE_WAIT = 9, // Those from NODE_CHILD to here are empty, or wait or signal.
  NODE_ALLOCATE = 10,
  NODE_FREE = 11,
  HIP_NODE_COPY_FROM_SYMBOL = 12,
  HIP_NODE_COPY_TO_SYMBOL = 13,
};

enum { GRAPH_FREES_ON_LAUNCH = 1, GRAPH_LAUNCHED_BY_DEVICE = 4 };

// This and struct set_params are CUDA's. HIP has the same members in another order.
struct kernel_params {
  const void *kernel;
  struct dim3 grid, group;
  unsigned shared_bytes;
  void **arguments, **extra;
};
struct hip_kernel_params {
  struct dim3 group;
  void **extra;
  const void *kernel;
  struct dim3 grid;
  void **arguments;
  unsigned shared_bytes;
};

struct set_params {
  void *to;
  size_t pitch;
  unsigned value, element_bytes;
  size_t width, height;
};
struct hip_set_params {
  void *to;
  unsigned element_bytes;
  size_t height, pitch;
  unsigned value;
  size_t width;
};

struct allocation_params {
  uint64_t pool_and_access[13];
  size_t bytes;
  void *address;
};

// hipGraphNodeParams and cudaGraphNodeParams.
struct node_params {
  int type, reserved[3];
  union {
    struct kernel_params kernel;
    struct hip_kernel_params hip_kernel;
    struct set_params set;
    struct hip_set_params hip_set;
    struct {
      int flags, reserved[3];
      struct copy_3d params;
    } copy;
    struct allocation_params allocation;
    void *child, *freed;
    uint64_t room[30];
  };
};

// The last parameters of `dependencies` and `capture_info` depend on the version.
#define GRAPH_CALLS(X)                                                                             \
  X(nodes, GraphGetNodes, void *graph, void **nodes, size_t *count)                                \
  X(type, GraphNodeGetType, void *node, int *type)                                                 \
  X(dependencies, GraphNodeGetDependencies, void *node, void **nodes, void *, void *)              \
  X(kernel, GraphKernelNodeGetParams, void *node, void *params)                                    \
  X(copy, GraphMemcpyNodeGetParams, void *node, void *params)                                      \
  X(set, GraphMemsetNodeGetParams, void *node, void *params)                                       \
  X(child, GraphChildGraphNodeGetGraph, void *node, void **graph)                                  \
  X(allocation, GraphMemAllocNodeGetParams, void *node, void *params)                              \
  X(freed, GraphMemFreeNodeGetParams, void *node, void **address)                                  \
  X(clone, GraphClone, void **clone, void *graph)                                                  \
  X(find_in_clone, GraphNodeFindInClone, void **found, void *node, void *clone)                    \
  X(destroy, GraphDestroy, void *graph)                                                            \
  X(change_kernel, GraphKernelNodeSetParams, void *node, const void *params)                       \
  X(update_kernel, GraphExecKernelNodeSetParams, void *instance, void *node, const void *params)   \
  X(update_child, GraphExecChildGraphNodeSetParams, void *instance, void *node, void *graph)

struct graph_calls {
#define DECLARE_CALL(member, name, ...) int (*member)(__VA_ARGS__);
  GRAPH_CALLS(DECLARE_CALL)
#undef DECLARE_CALL
  int (*capture_info)(void *stream, int *status, void *id, void *graph, void ***nodes, void *,
                      void *);
  bool is_hip;
  bool has_edge_data; // From CUDA 13, lists of nodes come with a word for each edge.
  int first_type;     // HIP 5.2 counts the types of nodes from 1.
};

// NULL for a runtime that lacks one of them, as HIP did before 5.5, and for CUDA before 12. This and
// the functions below need own_calls.
const struct graph_calls *graph_calls(struct api *api);

// These put node handles in an empty array, and return false if they cannot.
bool graph_nodes(const struct graph_calls *calls, void *graph, struct array *nodes);
bool node_dependencies(const struct graph_calls *calls, void *node, struct array *nodes);

// The node that the stream's capture has just made, or NULL.
void *last_captured_node(const struct graph_calls *calls, void *stream);

int node_type(const struct graph_calls *calls, void *node);

// NULL unless the node holds a graph.
void *node_child(const struct graph_calls *calls, void *node);

// These take and give the runtime's own structs.
struct kernel_params kernel_params_from(const struct graph_calls *calls, const void *theirs);
struct node_params kernel_params_for(const struct graph_calls *calls, struct kernel_params ours);
struct transfer set_params_transfer(const struct graph_calls *calls, const void *theirs);
