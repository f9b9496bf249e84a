// What the runtime keeps on each GPU, and the results that are on their way back from it.
#include "gpu/launch/device.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/log.h"
#include "base/os.h"
#include "gpu/common/gpu_lock.h"

#include <stdlib.h>

enum {
  MIN_STORAGE_BYTES = 128 << 10,
  // Unused on both sides of the storage, so that a kernel's slight overrun does not reach it.
  MARGIN_BYTES = 64 << 10,
  MIN_RING_BYTES = 8 << 20,
  MIN_RESULTS_IN_RING = 8,
  ALIGNMENT = 256,
  DONE_FLAG_BYTES = 64,
  POLL_NS = 200000,
  RESULT_TIMEOUT_MS = 5000, // For each launch that the program never waited for.
};

static struct device *_Atomic devices;
CLEAR_IN_CHILD(devices);
static _Atomic uint64_t storages_made;
static atomic_bool is_exiting;

static void finish_result(struct result_slot *result, bool has_arrived) {
  if (result->map)
    counters_read(has_arrived ? result->data : NULL, result->map, &result->layout,
                  &result->dispatch, result->event);
  buffer_map_release(result->map);
  result->map = NULL;
}

static void collect(struct device *device, bool give_up) {
  while (device->first && (*device->first->done_flag || give_up)) {
    struct result_slot *result = device->first;
    bool has_arrived = *result->done_flag;
    atomic_thread_fence(memory_order_acquire);
    device->first = result->next;
    finish_result(result, has_arrived);
    device_free_result(result);
  }
}

void devices_collect(void) {
  for (struct device *device = devices; device; device = device->next)
    collect(device, false);
}

// An error here is the program's: one of its kernels has crashed.
static void drain(struct device *device) {
  guarded_lock(&gpu_lock);
  bool is_waiting = device->first;
  guarded_unlock(&gpu_lock);
  if (is_waiting)
    device->api->calls.wait_on_host(device->event);
  guarded_lock(&gpu_lock);
  collect(device, true);
  guarded_unlock(&gpu_lock);
}

static void wait_for_results(struct device *device) {
  const volatile uint32_t *awaited = NULL;
  for (uint64_t since_ns = 0;; sleep_ns(POLL_NS)) {
    guarded_lock(&gpu_lock);
    collect(device, false);
    if (device->first && device->first->done_flag != awaited) {
      awaited = device->first->done_flag;
      since_ns = clock_ns();
    }
    bool is_over = !device->first || (clock_ns() - since_ns) / NS_PER_MS > RESULT_TIMEOUT_MS;
    if (is_over && is_exiting)
      collect(device, true);
    guarded_unlock(&gpu_lock);
    if (is_over)
      return;
  }
}

void devices_drain_pending(void) {
  for (struct device *device = devices; device; device = device->next)
    wait_for_results(device);
}

// Registered after the driver has started, so it runs before the driver's own teardown.
static void drain_at_exit(void) {
  is_exiting = true;
  devices_drain_pending();
}

static struct device *find_device(const struct api *api, int number) {
  struct device *device = devices;
  while (device && (device->api != api || device->number != number))
    device = device->next;
  return device;
}

static struct device *add_device(struct api *api, int number) {
  guarded_lock(&gpu_lock);
  struct device *device = find_device(api, number); // Another thread may just have added it.
  if (!device) {
    device = internal_alloc(sizeof *device);
    if (device) {
      *device = (struct device){devices, api, .number = number};
      devices = device;
    }
  }
  guarded_unlock(&gpu_lock);
  return device;
}

struct device *device_take(struct api *api, int number) {
  struct device *device = find_device(api, number);
  if (!device && number < MAX_DEVICES)
    device = add_device(api, number);
  if (!device)
    return NULL;
  lock_take(&device->lock);
  if (!device->wave_size) {
    api->calls.device_attribute(&device->wave_size, api->wave_size_attribute, number);
    api->calls.device_attribute(&device->unit_count, api->unit_count_attribute, number);
  }
  return device;
}

void device_drop(struct device *device) {
  lock_drop(&device->lock);
}

bool device_join(struct device *device, void *stream) {
  const struct api_calls *calls = &device->api->calls;
  if (device->event)
    return !calls->wait_in_stream(stream, device->event, 0);
  if (calls->create_event(&device->event, API_EVENT_WITHOUT_TIMING)) {
    device->event = NULL;
    return false;
  }
  bool was_own_work = own_work_begin();
  atexit(drain_at_exit);
  own_work_end(was_own_work);
  return true;
}

bool device_mark(struct device *device, void *stream) {
  return !device->api->calls.record_event(device->event, stream);
}

static size_t with_room_to_grow(size_t bytes) {
  return max_u64(round_up(2 * bytes, ALIGNMENT), MIN_STORAGE_BYTES);
}

bool device_fit(struct device *device, const struct layout *layout, void *stream) {
  if (layout->table_bytes <= device->storage.table_bytes &&
      layout->counters_bytes <= device->storage.counters_bytes)
    return true;
  const struct api_calls *calls = &device->api->calls;
  size_t table_bytes = with_room_to_grow(layout->table_bytes);
  size_t counters_bytes = with_room_to_grow(layout->counters_bytes);
  void *memory;
  if (calls->allocate(&memory, MARGIN_BYTES + table_bytes + counters_bytes + MARGIN_BYTES) ||
      calls->set((char *)memory + MARGIN_BYTES + table_bytes, 0, counters_bytes, stream)) {
    WARN_ONCE("no room on the GPU for %zu bytes of counters: launches go unmeasured until there is",
              table_bytes + counters_bytes);
    return false;
  }
  uint64_t number = atomic_fetch_add(&storages_made, 1) + 1;
  char *table = (char *)memory + MARGIN_BYTES;
  device->storage = (struct device_storage){number, table, table + table_bytes, table_bytes,
                                            .counters_bytes = counters_bytes};
  return device_mark(device, stream);
}

// The memory is the runtime's own, so that it can still be read when the driver has gone. The old
// ring is left alone: the driver has it pinned. If pinning fails, copies are slower but right.
static bool grow_ring(struct device *device, size_t result_bytes) {
  drain(device);
  size_t bytes =
      max_u64(round_up(2 * MIN_RESULTS_IN_RING * result_bytes, PAGE_BYTES), MIN_RING_BYTES);
  char *ring = internal_alloc(bytes);
  if (!ring)
    return false;
  device->api->calls.register_host(ring, bytes, API_REGISTER_FOR_ALL_DEVICES);
  device->ring = ring;
  device->ring_bytes = bytes;
  return true;
}

// Returns the offset of `bytes` free bytes, or SIZE_MAX.
static size_t find_room(struct device *device, size_t bytes) {
  guarded_lock(&gpu_lock);
  collect(device, false);
  size_t tail =
      device->first ? (size_t)((char *)device->first->done_flag - device->ring) : SIZE_MAX;
  guarded_unlock(&gpu_lock);
  size_t head = device->ring_head;
  if (tail == SIZE_MAX)
    return 0;
  if (head <= tail)
    return head + bytes <= tail ? head : SIZE_MAX;
  if (head + bytes <= device->ring_bytes)
    return head;
  return bytes <= tail ? 0 : SIZE_MAX;
}

struct result_slot *device_new_result(struct device *device, size_t bytes) {
  bytes = round_up(DONE_FLAG_BYTES + bytes, ALIGNMENT);
  if (bytes * MIN_RESULTS_IN_RING > device->ring_bytes && !grow_ring(device, bytes))
    return NULL;
  size_t offset = find_room(device, bytes);
  if (offset == SIZE_MAX) {
    drain(device);
    offset = 0;
  }
  struct result_slot *result = internal_alloc(sizeof *result);
  if (!result)
    return NULL;
  device->ring_head = offset + bytes;
  result->done_flag = (uint32_t *)(device->ring + offset);
  result->data = device->ring + offset + DONE_FLAG_BYTES;
  *result->done_flag = 0;
  return result;
}

void device_free_result(struct result_slot *result) {
  internal_free(result, sizeof *result);
}

void device_send(struct device *device, struct result_slot *result, bool is_whole, void *stream) {
  const void *one = device->storage.table + offsetof(struct gpu_table, one);
  is_whole =
      is_whole && !device->api->calls.copy((void *)result->done_flag, one,
                                           sizeof *result->done_flag, API_DEVICE_TO_HOST, stream);
  is_whole &= device_mark(device, stream);
  guarded_lock(&gpu_lock);
  if (device->first)
    device->last->next = result;
  else
    device->first = result;
  device->last = result;
  collect(device, false);
  guarded_unlock(&gpu_lock);
  if (!is_whole) {
    drain(device);
    device->storage = (struct device_storage){0}; // Nothing in it can be trusted.
  }
}

void device_resetting(struct api *api, int number) {
  struct device *device = find_device(api, number);
  if (!device)
    return;
  lock_take(&device->lock);
  drain(device);
  device->event = NULL;
  device->storage = (struct device_storage){0};
  device->ring_bytes = 0;
  lock_drop(&device->lock);
}
