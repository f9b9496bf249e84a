// What the runtime keeps on each GPU: areas of memory, and a stream of its own.
#include "gpu/counters/device.h"

#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/log.h"
#include "gpu/common/gpu_lock.h"

// A kernel's stray access just beyond one of the program's buffers must not hit an area.
enum { SMALLEST_CLASS = 9, CHUNK_BYTES = 256 << 10, MARGIN_BYTES = 64 << 10 };

static struct device *_Atomic devices;
CLEAR_IN_CHILD(devices);

static struct device *find_device(const struct api *api, int number) {
  struct device *device = devices;
  while (device && (device->api != api || device->number != number))
    device = device->next;
  return device;
}

struct device *device_for(struct api *api, int number) {
  struct device *device = find_device(api, number);
  if (LIKELY(device))
    return device;
  struct device model = {.api = api, .number = number};
  api->calls.device_attribute(&model.wave_size, api->wave_size_attribute, number);
  api->calls.device_attribute(&model.unit_count, api->unit_count_attribute, number);
  guarded_lock(&gpu_lock);
  device = find_device(api, number);
  if (!device) {
    device = internal_alloc(sizeof *device);
    if (device) {
      model.next = devices;
      *device = model;
      devices = device;
    }
  }
  guarded_unlock(&gpu_lock);
  return device;
}

void area_give_back(struct device *device, struct area *area) {
  if (!area || area->generation != device->generation)
    return;
  area->next = device->spare_areas[area->class];
  device->spare_areas[area->class] = area;
}

// Chunks are never freed. If pinning fails, copies are slower but right.
static bool add_chunk(struct device *device, unsigned class) {
  const struct api_calls *calls = &device->api->calls;
  size_t bytes = max_u64((size_t)1 << class, CHUNK_BYTES), count = bytes >> class;
  void *on_device;
  if (calls->allocate(&on_device, MARGIN_BYTES + bytes + MARGIN_BYTES)) {
    WARN_ONCE("no room on the GPU for %zu bytes of counters: launches that need them go unmeasured "
              "until there is",
              MARGIN_BYTES + bytes + MARGIN_BYTES);
    return false;
  }
  char *on_host = internal_map(bytes);
  struct area *areas = internal_alloc(count * sizeof *areas);
  if (!on_host || !areas)
    return false;
  calls->register_host(on_host, bytes, API_REGISTER_FOR_ALL_DEVICES);
  guarded_lock(&gpu_lock);
  for (size_t i = count; i--;) {
    areas[i] = (struct area){.on_device = (char *)on_device + MARGIN_BYTES + (i << class),
                             .on_host = on_host + (i << class),
                             .class = class,
                             .generation = device->generation};
    area_give_back(device, &areas[i]);
  }
  guarded_unlock(&gpu_lock);
  return true;
}

struct area *area_take(struct device *device, size_t bytes) {
  unsigned class = SMALLEST_CLASS;
  while ((size_t)1 << class < bytes)
    class++;
  do {
    guarded_lock(&gpu_lock);
    struct area *area = device->spare_areas[class];
    if (area)
      device->spare_areas[class] = area->next;
    guarded_unlock(&gpu_lock);
    if (area)
      return area;
  } while (add_chunk(device, class));
  return NULL;
}

static bool has_room(const struct device *device, const struct area *area, size_t bytes) {
  return area && area->generation == device->generation && (size_t)1 << area->class >= bytes;
}

static struct bitmap *choose_bitmap(struct device *device, size_t bytes, void *stream) {
  struct bitmap *unused = NULL;
  for (struct bitmap *each = device->bitmaps; each < device->bitmaps + DEVICE_BITMAPS; each++) {
    if (each->users && each->stream == stream && each->thread == &reentrancy &&
        has_room(device, each->area, bytes))
      return each;
    if (!each->users && !unused)
      unused = each;
  }
  if (unused && !has_room(device, unused->area, bytes)) {
    area_give_back(device, unused->area);
    unused->area = NULL;
  }
  return unused;
}

struct bitmap *bitmap_take(struct device *device, size_t bytes, void *stream) {
  guarded_lock(&gpu_lock);
  struct bitmap *bitmap = choose_bitmap(device, bytes, stream);
  if (bitmap)
    *bitmap = (struct bitmap){bitmap->area, stream, &reentrancy, bitmap->users + 1};
  guarded_unlock(&gpu_lock);
  if (!bitmap)
    return NULL;
  struct area *area = bitmap->area ? bitmap->area : area_take(device, bytes);
  bool is_zeroed = area && !device->api->calls.set(area->on_device, 0, bytes, stream);
  guarded_lock(&gpu_lock);
  if (area)
    area->is_zero = false;
  bitmap->area = area;
  bitmap->users -= !is_zeroed;
  guarded_unlock(&gpu_lock);
  return is_zeroed ? bitmap : NULL;
}

bool device_copy(struct device *device, void *to, const void *from, size_t bytes, int kind) {
  const struct api_calls *calls = &device->api->calls;
  lock_take(&device->lock);
  if (!device->own_stream && calls->create_stream(&device->own_stream, API_STREAM_NON_BLOCKING))
    device->own_stream = NULL;
  void *stream = device->own_stream;
  lock_drop(&device->lock);
  return stream && !calls->copy(to, from, bytes, kind, stream) && !calls->wait_for_stream(stream);
}

void device_forget_memory(struct device *device) {
  device->generation++;
  device->own_stream = NULL;
  for (int class = 0; class < AREA_CLASSES; class++)
    device->spare_areas[class] = NULL;
}
