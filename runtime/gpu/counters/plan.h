// A kernel's plan, as read from one device. See abi/kernel_plan.h.
#pragma once

#include "gpu/counters/sources.h"
#include "gpu/formula/formula.h"

struct plan {
  struct gpu_plan header;
  const struct gpu_argument *arguments;
  const struct gpu_base *bases;
  const struct gpu_traced_site *sites;
  const struct gpu_variable *variables;
  struct sources *sources; // May be NULL.
  uint64_t hash;           // Of all that the counts depend on.
  size_t allocated_bytes;

  // The rest is guarded by gpu_lock.
  unsigned references;
  struct plan *next; // The same kernel's on another device.
  int device;
  uint64_t device_generation, process_number; // A reset or a fork puts it out of date.

  // The formula with the inputs of its last run, and the result.
  struct formula formula;
  int64_t *inputs;
  uint16_t *input_nodes;
  size_t input_count;
  bool has_run, has_counts;
  struct site_count *counts;
  uint64_t failures; // In a row.
};

// `address` is that of the plan's variable. It calls the driver. Returns a reference, or NULL.
struct plan *plan_read(struct device *device, const void *address);

// Needs gpu_lock.
void plan_release(struct plan *plan);

// Where the arguments end when they are packed.
static inline size_t plan_argument_bytes(const struct plan *plan) {
  size_t count = plan->header.argument_count;
  return count ? plan->arguments[count - 1].offset + plan->arguments[count - 1].bytes : 0;
}
