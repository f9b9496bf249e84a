// What the runtime keeps on each GPU: areas of memory, and a stream of its own.
#pragma once

#include "base/lock.h"
#include "gpu/common/api.h"

enum { AREA_CLASSES = 48, DEVICE_BITMAPS = 4 };

// Device memory, and as much of the runtime's own memory, which the driver has pinned. The host
// can read that from any thread, and after the driver has gone.
struct area {
  struct area *next;
  char *on_device, *on_host;
  unsigned class; // It has 2^class bytes.
  bool is_zero;   // On the device.
  uint64_t generation;
};

// See gpu_slot. The host never reads it, so the launches of one thread in one stream share one.
struct bitmap {
  struct area *area;
  void *stream;
  const void *thread;
  unsigned users;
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
  struct bitmap bitmaps[DEVICE_BITMAPS];
};

// NULL if there is no memory.
struct device *device_for(struct api *api, int number);

// These call the driver, so they need own_calls and the device current, and no gpu_lock. The
// second waits for nothing that the program has queued.
struct area *area_take(struct device *device, size_t bytes);
bool device_copy(struct device *device, void *to, const void *from, size_t bytes, int kind);

// A bitmap that is zero by the time that the stream's next work runs, or NULL if none is free. It
// calls the driver too. To give it back, take 1 from its users.
struct bitmap *bitmap_take(struct device *device, size_t bytes, void *stream);

// These need gpu_lock.
void area_give_back(struct device *device, struct area *area);
void device_forget_memory(struct device *device);
