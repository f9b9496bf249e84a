// Queues the work that measures a launch of HIP or CUDA, before and after the launch itself.
//
// After a launch that failed, no call is made: before HIP 7 any call overwrites the last error.
#include "gpu/launch/launch.h"

#include "gpu/common/dispatch.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/launch/describe.h"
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

static bool send_table(struct device *device, const struct buffer_map *map,
                       const struct layout *layout, void *stream) {
  if (device->storage.map_number == map->number && device->storage.features == layout->features)
    return true;
  struct result_slot *result = device_new_result(device, layout->table_bytes);
  if (!result)
    return false;
  guarded_lock(&gpu_lock);
  table_write(result->data, map, layout);
  guarded_unlock(&gpu_lock);
  device->storage.map_number = map->number;
  device->storage.features = layout->features;
  int error = device->api->calls.copy(device->storage.table, result->data, layout->table_bytes,
                                      API_HOST_TO_DEVICE, stream);
  device_send(device, result, !error, stream);
  return device->storage.number;
}

// Points the code object's channel at the device's storage.
static bool bind_channel(struct device *device, struct code_object *code, void *stream) {
  if (code->bound_storage[device->number] == device->storage.number)
    return true;
  const struct api_calls *calls = &device->api->calls;
  void *address = code->channel_address;
  if (!address && calls->symbol_address(&address, code->channel_symbol))
    return false;
  struct result_slot *result = device_new_result(device, sizeof(struct gpu_channel));
  if (!result)
    return false;
  *(struct gpu_channel *)result->data = (struct gpu_channel){
      (uintptr_t)device->storage.table, (uintptr_t)device->storage.counters, code->features};
  int error =
      calls->copy(address, result->data, sizeof(struct gpu_channel), API_HOST_TO_DEVICE, stream);
  device_send(device, result, !error, stream);
  code->bound_storage[device->number] = device->storage.number;
  return device->storage.number;
}

static bool is_instrumented(const struct kernel *kernel) {
  return kernel->exact_variant && kernel->code->bound_storage;
}

// Which of a template's copies the driver runs is not known, so all must be ready.
static bool bind_channels(struct device *device, const struct kernel *kernel, void *stream) {
  for (; kernel; kernel = kernel->next_same_handle)
    if (is_instrumented(kernel) && !bind_channel(device, kernel->code, stream))
      return false;
  return true;
}

// Notes which of the buffers that kernels use the host has touched since the launch before.
// The caller holds gpu_lock, which is let go while counters are read.
static void sample_host_use(const struct buffer_map *map) {
  if (!map->has_host_visible)
    return;
  devices_collect();
  for (size_t row = 1; row < map->row_count; row++) {
    struct buffer *buffer = map->rows[row];
    if (!buffer->samples_left || !buffer->usage.kernel_has_used || buffer->is_freed)
      continue;
    buffer->samples_left--;
    guarded_unlock(&gpu_lock);
    uint64_t accesses = block_host_accesses(buffer->block);
    guarded_lock(&gpu_lock);
    if (buffer->was_sampled && accesses != buffer->host_accesses)
      use_log_used(&(struct use){buffer, .kind = USE_HOST});
    buffer->host_accesses = accesses;
    buffer->was_sampled = true;
  }
}

static size_t result_bytes(const struct launch *launch, const struct layout *layout) {
  uint64_t width = max_u64(launch->dispatch.workgroup[0], 1);
  return layout_used_bytes(layout, (launch->dispatch.grid[0] + width - 1) / width);
}

static void release_map(struct buffer_map *map) {
  guarded_lock(&gpu_lock);
  buffer_map_release(map);
  guarded_unlock(&gpu_lock);
}

static void drop_result(struct launch *launch) {
  release_map(launch->result->map);
  device_free_result(launch->result);
  launch->result = NULL;
}

// Leaves `launch->result` NULL if it cannot be measured.
static void prepare(struct launch *launch, const struct kernel *kernel) {
  struct device *device = launch->device;
  guarded_lock(&gpu_lock);
  struct buffer_map *map = buffer_map_get();
  if (map)
    sample_host_use(map);
  guarded_unlock(&gpu_lock);
  if (!map)
    return;
  for (const struct kernel *copy = kernel; copy; copy = copy->next_same_handle)
    device->features |= copy->code->features;
  struct layout layout = layout_for(map, device->features, device->unit_count);
  if (device_fit(device, &layout, launch->stream) &&
      send_table(device, map, &layout, launch->stream) &&
      bind_channels(device, kernel, launch->stream))
    launch->result = device_new_result(device, result_bytes(launch, &layout));
  if (!launch->result) {
    release_map(map);
    return;
  }
  launch->result->map = map;
  launch->result->layout = layout;
}

// With `must_serialize`, the launch may run instrumented code, and so must not overlap a measured
// one.
static void take_device(struct launch *launch, bool must_serialize) {
  struct device *device = device_take(launch->api, launch->dispatch.device);
  if (!device)
    return;
  launch->dispatch.wave_size = device->wave_size;
  if (must_serialize && device_join(device, launch->stream))
    launch->device = device;
  else
    device_drop(device);
}

static struct own_calls begin_on_device(struct launch *launch) {
  int device = api_device(launch->api, launch->stream);
  launch->dispatch.device = device;
  return own_calls_begin(launch->api, launch->stream ? device : CURRENT_DEVICE);
}

const void *launch_begin(struct launch *launch, const void *handle) {
  launch->is_captured = api_is_capturing(launch->api, launch->stream);
  if (launch->is_captured)
    return handle;
  struct kernel *kernel = kernel_find(handle);
  const struct kernel *instrumented = NULL;
  bool has_plain_copy = false;
  for (const struct kernel *copy = kernel; copy; copy = copy->next_same_handle) {
    instrumented = is_instrumented(copy) ? copy : instrumented;
    has_plain_copy |= !is_instrumented(copy);
  }

  struct own_calls own = begin_on_device(launch);
  describe_launch(launch, kernel, "(unknown kernel)");
  // With -fgpu-rdc, a plain kernel may call functions that count.
  take_device(launch, instrumented || (kernel && kernel->code->bound_storage));
  if (instrumented && launch->device)
    prepare(launch, kernel);
  own_calls_end(&own);
  timing_begin(launch);
  if (!instrumented)
    return handle;
  bool runs_exact_variant =
      launch->result && (launch->result->map->needs_exact_variants || has_plain_copy);
  // A launch by CUDA's second kind of handle cannot be switched: the exact variant has no such
  // handle.
  if (runs_exact_variant && kernel->handle != handle) {
    drop_result(launch);
    runs_exact_variant = false;
  }
  launch->dispatch.state = launch->result ? PROF_MEASURED : PROF_COUNTERS_LOST;
  return runs_exact_variant ? instrumented->exact_variant : handle;
}

void launch_begin_graph(struct launch *launch, const char *name) {
  launch->is_captured = api_is_capturing(launch->api, launch->stream);
  if (launch->is_captured)
    return;
  struct own_calls own = begin_on_device(launch);
  describe_launch(launch, NULL, name);
  take_device(launch, kernels_are_instrumented);
  own_calls_end(&own);
  launch->dispatch.state = PROF_IN_GRAPH;
  launch->dispatch.wave_size = 0;
}

static void fetch_counters(struct launch *launch) {
  struct device *device = launch->device;
  struct result_slot *result = launch->result;
  guarded_lock(&gpu_lock);
  result->dispatch = launch->dispatch;
  result->event = use_log_launched(result->dispatch.id);
  guarded_unlock(&gpu_lock);

  const struct api_calls *calls = &launch->api->calls;
  size_t bytes = result_bytes(launch, &result->layout);
  bool is_whole = !calls->copy(result->data, device->storage.counters, bytes, API_DEVICE_TO_HOST,
                               launch->stream) &&
                  !calls->set(device->storage.counters, 0, bytes, launch->stream);
  device_send(device, result, is_whole, launch->stream);
}

static void discard_counters(struct launch *launch) {
  struct device *device = launch->device;
  if (device->storage.number)
    launch->api->calls.set(device->storage.counters, 0, device->storage.counters_bytes,
                           launch->stream);
  device_mark(device, launch->stream);
}

static void record_unmeasured(struct launch *launch) {
  guarded_lock(&gpu_lock);
  buffers_mark_all_unmeasured(launch->dispatch.state == PROF_IN_GRAPH);
  guarded_unlock(&gpu_lock);
  dispatch_write(&launch->dispatch, NULL, 0);
}

void launch_end(struct launch *launch, int error) {
  if (!error && !launch->is_captured)
    dispatch_number(&launch->dispatch);
  timing_end(launch, error);
  if (!error && launch->device) {
    struct own_calls own =
        own_calls_begin(launch->api, launch->stream ? launch->device->number : CURRENT_DEVICE);
    if (launch->result)
      fetch_counters(launch);
    else
      discard_counters(launch);
    own_calls_end(&own);
  } else if (launch->result) {
    drop_result(launch);
  }
  if (launch->device)
    device_drop(launch->device);
  if (!error && !launch->is_captured && launch->dispatch.state != PROF_MEASURED)
    record_unmeasured(launch);
}

void launch_unmeasured(struct launch launch, const void *handle, const char *name) {
  struct kernel *kernel = kernel_find(handle);
  struct own_calls own = begin_on_device(&launch);
  describe_launch(&launch, kernel, name);
  take_device(&launch, kernel && is_instrumented(kernel));
  own_calls_end(&own);
  launch.dispatch.state = launch.device ? PROF_COUNTERS_LOST : PROF_NOT_INSTRUMENTED;
  launch_end(&launch, 0);
}
