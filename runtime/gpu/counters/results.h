// The launches whose slots are on their way back.
#pragma once

#include "gpu/buffers/use_log.h"
#include "gpu/counters/slot.h"

struct result {
  TAILQ_ENTRY(result) by_age;
  struct slot *slot;
  struct plan *plan; // A reference.
  bool has_rows;     // The clone counts blocks.
  struct buffer_view view;
  struct buffer_event *event;
  struct prof_dispatch dispatch;
};

// Queues the fetch of the result's slot, and frees the result when that has been read. It needs
// own_calls, and the device current.
void results_await(struct result *result);

// Reads the results that have arrived. The caller holds gpu_lock.
void results_collect(void);

// The same for a thread that may call the driver, and that does not hold gpu_lock. Only this one
// can read a result whose slot overflowed.
void results_collect_with_driver(void);

// Waits a while for the others, without calling a driver.
void results_drain(void);

// Around a reset. Call them without gpu_lock.
void device_resetting(struct api *api, int number);
void device_was_reset(struct api *api, int number);
