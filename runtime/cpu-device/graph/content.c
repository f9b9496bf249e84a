// Makes, copies and frees the content of each type of node.
#include "graph/content.h"
#include "api/copy.h"
#include "api/launch.h"
#include "api/memory.h"
#include "graph/graph.h"

hipError_t prepare_action(struct action *action, const hipGraphNodeParams *params) {
  *action = (struct action){.kind = ACTION_NONE};
  switch (params->type) {
  case hipGraphNodeTypeKernel:
    return prepare_kernel(action, &params->kernel);
  case hipGraphNodeTypeMemcpy:
    return prepare_copy(action, &params->memcpy.copyParams);
  case hipGraphNodeTypeMemset:
    REQUIRE(params->memset.width && params->memset.height, hipErrorInvalidValue);
    return prepare_fill(action, &params->memset);
  case hipGraphNodeTypeHost:
    REQUIRE(params->host.fn, hipErrorInvalidValue);
    action->kind = ACTION_HOST_CALL;
    action->call = (struct host_call){params->host.fn, .argument = params->host.userData};
    return hipSuccess;
  default:
    return hipSuccess;
  }
}

static void *give_arrays(struct content *content, size_t bytes) {
  content->arrays_bytes = bytes;
  content->arrays = own_alloc(bytes);
  return content->arrays;
}

static void point_to_buffer(struct content *content) {
  struct {
    void *list[5];
    size_t bytes;
  } *extra = give_arrays(content, sizeof *extra);
  void *list[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, content->action.data,
                  HIP_LAUNCH_PARAM_BUFFER_SIZE, &extra->bytes, HIP_LAUNCH_PARAM_END};
  extra->bytes = content->action.data_bytes;
  content->params.kernel.extra = copy_bytes(extra->list, list, sizeof list);
}

static void point_to_arguments(struct content *content) {
  const struct cpu_kernel *kernel = content->action.launch.kernel;
  void **values = give_arrays(content, kernel->argument_count * sizeof *values);
  for (uint64_t i = 0; i < kernel->argument_count; ++i)
    values[i] = (char *)content->action.data + kernel->arguments[i].offset;
  content->params.kernel.kernelParams = values;
}

// Makes the parameters point to the node's own copies, in the form in which they were given.
static void own_arrays(struct content *content) {
  hipGraphNodeParams *params = &content->params;
  if (params->type == hipGraphNodeTypeKernel && params->kernel.extra) {
    point_to_buffer(content);
  } else if (params->type == hipGraphNodeTypeKernel) {
    point_to_arguments(content);
  } else if (params->type == hipGraphNodeTypeMemAlloc && params->alloc.accessDescs) {
    size_t bytes = params->alloc.accessDescCount * sizeof(hipMemAccessDesc);
    params->alloc.accessDescs =
        copy_bytes(give_arrays(content, bytes), params->alloc.accessDescs, bytes);
  }
}

static bool adopt_child(struct content *content, const struct graph *graph) {
  content->child = clone_graph(graph);
  content->params.graph = (hipGraph_t)content->child;
  if (content->child)
    content->child->is_child = true;
  return content->child;
}

static hipError_t reserve_block(struct content *content) {
  hipMemAllocNodeParams *params = &content->params.alloc;
  hipMemLocation location = params->poolProps.location;
  REQUIRE(params->bytesize && params->poolProps.allocType == hipMemAllocationTypePinned &&
              location.type == hipMemLocationTypeDevice && is_device(location.id),
          hipErrorInvalidValue);
  struct block wanted = {.kind = DEVICE, .device = location.id, .is_of_graph = true};
  TRY(allocate_like(&params->dptr, params->bytesize, wanted, NULL));
  content->block = hold_block_at(params->dptr);
  return hipSuccess;
}

// The types that can fail here have no action, and so no data to free.
hipError_t make_content(struct content *content, const struct action *action,
                        const hipGraphNodeParams *params) {
  *content = (struct content){.params = *params, .action = *action};
  content->action.times = NULL;
  switch (params->type) {
  case hipGraphNodeTypeKernel:
  case hipGraphNodeTypeMemcpy:
  case hipGraphNodeTypeMemset:
  case hipGraphNodeTypeHost:
  case hipGraphNodeTypeEmpty:
    break;
  case hipGraphNodeTypeGraph:
    REQUIRE(is_a(GRAPH, params->graph) || is_a(INSTANCE, params->graph), hipErrorInvalidValue);
    REQUIRE(!has_memory_nodes((struct graph *)params->graph), hipErrorNotSupported);
    REQUIRE(adopt_child(content, (struct graph *)params->graph), hipErrorInvalidValue);
    break;
  case hipGraphNodeTypeWaitEvent:
  case hipGraphNodeTypeEventRecord:
    REQUIRE(is_a(EVENT, params->eventWait), hipErrorInvalidValue);
    break;
  case hipGraphNodeTypeMemAlloc:
    TRY(reserve_block(content));
    break;
  case hipGraphNodeTypeMemFree:
    content->block = hold_block_at(params->free);
    REQUIRE(content->block, hipErrorInvalidValue);
    break;
  default:
    return noted(hipErrorNotSupported);
  }
  own_arrays(content);
  return hipSuccess;
}

bool copy_content(struct content *copy, const struct content *content) {
  *copy = (struct content){content->params, copy_action(&content->action), .block = content->block};
  if (copy->block)
    hold_block(copy->block);
  own_arrays(copy);
  return !content->child || adopt_child(copy, content->child);
}

void free_content(const struct content *content) {
  free_action(&content->action);
  own_free(content->arrays, content->arrays_bytes);
  if (content->child)
    free_graph(content->child);
  if (content->block)
    drop_block(content->block);
}
