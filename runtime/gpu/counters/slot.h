// A launch's own counters on the device. No other launch uses them, so launches overlap freely.
//
// The slot is copied up before the clone, in its stream, and copied back after it. A last copy sets
// a flag, which is all that the host ever looks at.
#pragma once

#include "gpu/buffers/segments.h"
#include "gpu/counters/plan.h"

// A segment_table on a device. It is guarded by gpu_lock.
struct device_table {
  unsigned references;
  struct segment_table *segments;
  struct area *area;
};

struct slot {
  struct gpu_slot header; // As sent: a kernel that goes astray may spoil the device's.
  struct device *device;
  struct area *area, *overflow;
  struct device_table *table; // NULL if the clone looks nothing up.
  struct bitmap *bitmap;
  size_t bytes, line_count;
  void *stream;
  const void *thread;     // Whose own stream that is, if any one's.
  struct slot *abandoned; // These are free again when this one has come back.
};

struct slot_needs {
  uint64_t sites; // How many the clone looks up.
  uint64_t groups;
  bool is_in_order; // It runs after the stream's earlier launches, and before its later ones.
};

// The first three call the driver.
struct slot *slot_send(struct device *device, const struct plan *plan, struct slot_needs needs,
                       void *stream);
bool slot_fetch(struct slot *slot);
bool slot_fetch_overflow(struct slot *slot);

void *slot_address(const struct slot *slot);
bool slot_has_arrived(const struct slot *slot);
const struct gpu_slot *slot_contents(const struct slot *slot);
size_t slot_held_bytes(const struct slot *slot);

// The rest need gpu_lock.

// For a slot that has arrived.
void slot_release(struct slot *slot);
// For one that is still to be written by its stream.
void slot_abandon(struct slot *slot);
// For one that may never arrive. Its memory is not used again.
void slot_give_up(struct slot *slot);

void slots_forget_table(struct device *device);
