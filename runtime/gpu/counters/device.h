// What the runtime keeps on each GPU: areas of memory, and a stream of its own.
#pragma once

#include "base/lock.h"
#include "gpu/common/api.h"

enum { AREA_CLASSES = 48 };

// Device memory, and as much of the runtime's own memory, which the driver has pinned. The host
// can read that from any thread, and after the driver has gone.
struct area {
  struct area *next;
  char *on_device, *on_host;
  unsigned class; // It has 2^class bytes.
  bool is_zero;   // On the device.
  uint64_t generation;
};

struct device {
  struct device *next;
  struct api *api;
  int number, wave_size, unit_count;

  struct lock lock; // Held while the stream is made.
  void *own_stream;

  // Guarded by gpu_lock.
  struct device_table *table; // The newest.
  struct slot *abandoned;     // Of launches that failed.
  uint64_t generation;        // How often it was reset.
  struct area *spare_areas[AREA_CLASSES];
};

// NULL if there is no memory.
struct device *device_for(struct api *api, int number);

// These call the driver, so they need own_calls and the device current, and no gpu_lock. The
// second waits for nothing that the program has queued.
struct area *area_take(struct device *device, size_t bytes);
bool device_copy(struct device *device, void *to, const void *from, size_t bytes, int kind);

// These need gpu_lock.
void area_give_back(struct device *device, struct area *area);
void device_forget_memory(struct device *device);
