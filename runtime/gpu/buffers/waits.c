// Keeps the steps of the waits for each stream and device.
#include "gpu/buffers/waits.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "format/schema_gpu.h"
#include "gpu/common/api.h"

struct waits {
  struct array steps;
  bool has_new_work; // A wait with no work before it tells nothing new.
};

static struct hash_table by_key;
CLEAR_IN_CHILD(by_key);

uint64_t device_key(int device) {
  return hash_step(1, device) | 1;
}

uint64_t stream_key(const void *stream) {
  uintptr_t identity = stream == API_LEGACY_STREAM ? 0 : (uintptr_t)stream;
  if (stream == API_PER_THREAD_STREAM)
    identity = (uintptr_t)__builtin_thread_pointer();
  return hash_step(2, identity) | 1;
}

uint64_t queue_key(int device, uint64_t stream) {
  return hash_step(device_key(device), stream) | 1;
}

void waits_note_work(uint64_t key) {
  struct waits *waits = hash_table_get(&by_key, key);
  if (!waits) {
    waits = internal_alloc(sizeof *waits);
    if (!waits || !hash_table_put(&by_key, key, waits))
      return;
  }
  waits->has_new_work = true;
}

void waits_note_wait(uint64_t key, uint64_t step) {
  struct waits *waits = hash_table_get(&by_key, key);
  if (!waits || !waits->has_new_work)
    return;
  uint64_t *last = array_grow(&waits->steps, sizeof *last, 1);
  if (last)
    *last = step;
  waits->has_new_work = false;
}

uint64_t first_wait_after(uint64_t key, uint64_t step) {
  const struct waits *waits = hash_table_get(&by_key, key);
  if (!waits)
    return PROF_NEVER;
  const uint64_t *steps = waits->steps.items;
  size_t low = 0, high = waits->steps.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (steps[middle] <= step)
      low = middle + 1;
    else
      high = middle;
  }
  return low < waits->steps.count ? steps[low] : PROF_NEVER;
}
