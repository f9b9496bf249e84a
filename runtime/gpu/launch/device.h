// What the runtime keeps on each GPU, and the results that are on their way back from it.
//
// A device has one table and one set of counters, so measured launches on it follow one another:
// each waits, in its own stream, for an event recorded after the one before. The counters are then
// copied to a ring in host memory, and a second copy sets a flag there when they are complete. The
// host only polls those flags, which it can do from any thread and after the driver has gone.
#pragma once

#include "base/lock.h"
#include "gpu/launch/counters.h"
#include "gpu/launch/kernels.h"

// A part of the ring.
struct result_slot {
  struct result_slot *next;
  volatile uint32_t *done_flag;
  char *data;

  // For a launch. Without a map, the slot only holds what is being sent to the device.
  struct buffer_map *map;
  struct layout layout;
  struct prof_dispatch dispatch;
  struct buffer_event *event;
};

struct device {
  struct device *next;
  struct api *api;
  int number;
  struct lock lock; // Held across a launch. Guards all but the list of slots.
  int wave_size, unit_count;
  void *event;

  // Device memory. One that was outgrown is not freed, since channels may still point to it.
  struct device_storage {
    uint64_t number; // No two have the same; 0 if there is none.
    char *table, *counters;
    size_t table_bytes, counters_bytes;
    uint64_t map_number, features; // Of the table that it holds.
  } storage;
  uint64_t features; // Of all code that has run here.

  char *ring;
  size_t ring_bytes, ring_head;
  struct result_slot *first, *last; // Guarded by gpu_lock.
};

// Returns it locked, or NULL.
struct device *device_take(struct api *api, int number);
void device_drop(struct device *device);

// The rest of these need the device locked and current. Those that return a bool may fail.

// Makes the stream wait for the device's last measured work.
bool device_join(struct device *device, void *stream);

// Marks the stream's work so far as the device's last measured work.
bool device_mark(struct device *device, void *stream);

// Makes sure that the device's storage is large enough for the layout.
bool device_fit(struct device *device, const struct layout *layout, void *stream);

// Finds room in the ring. It waits for the device only if the ring is full. The room is the
// caller's until the next call; device_send keeps it until the stream has passed this point.
struct result_slot *device_new_result(struct device *device, size_t bytes);
void device_free_result(struct result_slot *result);
void device_send(struct device *device, struct result_slot *result, bool is_whole, void *stream);

// Waits for the device's results and forgets what it holds. Call it unlocked.
void device_resetting(struct api *api, int number);

// Takes in the results that have arrived. The caller holds gpu_lock.
void devices_collect(void);

// Waits a while for the others, without calling a driver.
void devices_drain_pending(void);
