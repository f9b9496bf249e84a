// Measures the launches of HIP and CUDA.
//
// After a launch that failed, no call is made: before HIP 7 any call overwrites the last error.
#include "gpu/launch/launch.h"

#include "base/internal_alloc.h"
#include "gpu/buffers/waits.h"
#include "gpu/common/dispatch.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/counters/counts.h"
#include "gpu/launch/describe.h"
#include "gpu/launch/tiers.h"
#include "gpu/launch/timing.h"

struct launch launch_of(struct api *api, struct dim3 grid, struct dim3 group, uint64_t shared_bytes,
                        void *stream) {
  return (struct launch){
      api, stream,
      .dispatch = {.state = PROF_NOT_INSTRUMENTED,
                   .grid = {(uint64_t)grid.x * group.x, (uint64_t)grid.y * group.y,
                            (uint64_t)grid.z * group.z},
                   .workgroup = {group.x, group.y, group.z},
                   .lds_bytes = shared_bytes}};
}

static struct own_calls begin_own_calls(const struct launch *launch) {
  return own_calls_begin(launch->api,
                         launch->stream ? (int)launch->dispatch.device : CURRENT_DEVICE);
}

static struct own_calls begin_on_device(struct launch *launch, struct kernel *kernel,
                                        const char *fallback_name) {
  int number = api_device(launch->api, launch->stream);
  launch->dispatch.device = number;
  struct own_calls own = begin_own_calls(launch);
  launch->error_before = own.error_before;
  launch->device = device_for(launch->api, number);
  launch->dispatch.wave_size = launch->device ? launch->device->wave_size : 0;
  describe_launch(launch, kernel, fallback_name);
  return own;
}

void launch_begin(struct launch *launch) {
  launch->given_kernel = launch->kernel;
  launch->given = (struct arguments){launch->arguments, launch->extra};
  launch->is_captured = api_is_capturing(launch->api, launch->stream);
  if (launch->is_captured)
    return;
  struct kernel *kernel = kernel_find(launch->kernel);
  struct own_calls own = begin_on_device(launch, kernel, "(unknown kernel)");
  results_collect_with_driver();
  choose_tier(launch, kernel);
  own_calls_end(&own);
}

void launch_begin_graph(struct launch *launch, const char *name) {
  launch->is_captured = api_is_capturing(launch->api, launch->stream);
  if (launch->is_captured)
    return;
  struct own_calls own = begin_on_device(launch, NULL, name);
  own_calls_end(&own);
  launch->dispatch.state = PROF_IN_GRAPH;
  launch->dispatch.wave_size = 0;
}

static void record(struct launch *launch) {
  dispatch_number(&launch->dispatch);
  launch->is_recorded = true;
  if (launch->result)
    launch->result->event = use_log_launched(
        launch->dispatch.id, launch->is_graph_node ? 0 : stream_key(launch->stream));
  else
    buffers_mark_all_unmeasured(launch->dispatch.state == PROF_IN_GRAPH);
}

void launch_record(struct launch *launch) {
  if (launch->is_captured || launch->is_recorded)
    return;
  guarded_lock(&gpu_lock);
  record(launch);
  guarded_unlock(&gpu_lock);
}

// The caller holds gpu_lock.
static void drop_result(struct launch *launch) {
  struct result *result = launch->result;
  if (result->slot)
    slot_abandon(result->slot);
  buffer_view_close(&result->view);
  plan_release(result->plan);
  internal_free(result, sizeof *result);
  launch->result = NULL;
}

void launch_abandon(struct launch *launch) {
  if (!launch->result)
    return;
  guarded_lock(&gpu_lock);
  if (launch->is_recorded) {
    buffers_mark_view_unmeasured(&launch->result->view);
    use_log_launch_ended(launch->result->event);
  }
  drop_result(launch);
  guarded_unlock(&gpu_lock);
  launch->dispatch.state = PROF_COUNTERS_LOST;
  launch->dispatch.tier = PROF_NO_TIER;
  launch->kernel = launch->given_kernel;
  launch->arguments = launch->given.pointers;
  launch->extra = launch->given.extra;
}

// A clone has more registers and one more argument, so it may not fit where the kernel does.
bool launch_falls_back(struct launch *launch) {
  if (launch->kernel == launch->given_kernel)
    return false;
  launch_abandon(launch);
  if (!launch->error_before)
    launch->api->calls.take_error();
  return true;
}

static void finish_by_formula(struct launch *launch) {
  const struct formula_counts *counts = launch->counts;
  guarded_lock(&gpu_lock);
  if (!launch->is_recorded)
    record(launch);
  for (const struct formula_count *row = counts->rows; row < counts->rows + counts->count; row++)
    counts_add(row->buffer, launch->result->plan->sources, row->site, row->count);
  counts_finish(&launch->dispatch, launch->result->event);
  drop_result(launch);
  guarded_unlock(&gpu_lock);
}

void launch_end(struct launch *launch, int error) {
  if (error)
    launch_abandon(launch);
  bool is_measured = launch->result;
  if (is_measured && launch->counts)
    finish_by_formula(launch);
  else if (!error)
    launch_record(launch);
  timing_end(launch, error);

  if (launch->result) {
    launch->result->dispatch = launch->dispatch;
    struct own_calls own = begin_own_calls(launch);
    results_await(launch->result);
    own_calls_end(&own);
  } else if (!is_measured && launch->is_recorded) {
    dispatch_write(&launch->dispatch, NULL, 0);
  }
  formula_counts_release(launch->counts);
  arguments_release(launch->clone_arguments);
}

void launch_unmeasured(struct launch launch, const void *handle, const char *name) {
  if (api_is_capturing(launch.api, launch.stream))
    return;
  launch.kernel = handle;
  struct kernel *kernel = kernel_find(handle);
  struct own_calls own = begin_on_device(&launch, kernel, name);
  own_calls_end(&own);
  if (kernel_instrumented_copy(kernel))
    launch.dispatch.state = PROF_COUNTERS_LOST;
  launch_end(&launch, 0);
}

size_t launch_argument_sizes(struct api *api, const void *handle, uint32_t *sizes, size_t room) {
  struct kernel *kernel = kernel_instrumented_copy(kernel_find(handle));
  if (!kernel)
    return SIZE_MAX;
  int number = api_device(api, NULL);
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  struct device *device = device_for(api, number);
  const struct plan *plan = device ? kernel_plan(kernel, device) : NULL;
  own_calls_end(&own);
  if (!plan)
    return SIZE_MAX;
  for (size_t i = 0; i < min_u64(room, plan->header.argument_count); i++)
    sizes[i] = plan->arguments[i].bytes;
  return plan->header.argument_count;
}
