// The launches whose slots are on their way back.
#include "gpu/counters/results.h"

#include "base/clock.h"
#include "base/fork.h"
#include "base/internal_alloc.h"
#include "base/os.h"
#include "gpu/common/gpu_lock.h"
#include "gpu/counters/counts.h"
#include "gpu/counters/slot_counts.h"

#include <stdlib.h>

enum {
  MOST_PENDING_BYTES = 32 << 20,
  FEWEST_FOR_SWEEP = 64,
  POLL_NS = 200000,
  RESULT_TIMEOUT_MS = 5000, // For each launch that the program never waited for.
};

static struct {
  TAILQ_HEAD(, result) list;
  size_t count, count_after_sweep, bytes;
  size_t bytes_after_wait; // What other streams held when the host last waited.
  bool has_overflow;       // Some result waits for a thread that may call the driver.
  struct lock fetching;
} pending;
CLEAR_IN_CHILD(pending);

static atomic_bool is_exiting;

// The use log keeps order for only so many launches, however small their slots are.
static size_t weight_of(const struct slot *slot) {
  return max_u64(slot_held_bytes(slot), PAGE_BYTES);
}

static void finish(struct result *result, bool has_arrived) {
  struct prof_dispatch *dispatch = &result->dispatch;
  dispatch->state =
      has_arrived ? slot_add_counts(result->slot, result->plan, result->has_rows, &result->view)
                  : PROF_COUNTERS_LOST;
  if (dispatch->state != PROF_MEASURED)
    buffers_mark_view_unmeasured(&result->view);
  counts_finish(dispatch, result->event);

  TAILQ_REMOVE(&pending.list, result, by_age);
  pending.count--;
  pending.bytes -= weight_of(result->slot);
  if (slot_has_arrived(result->slot))
    slot_release(result->slot);
  else
    slot_give_up(result->slot);
  buffer_view_close(&result->view);
  plan_release(result->plan);
  internal_free(result, sizeof *result);
}

static bool lacks_overflow(const struct result *result) {
  return slot_has_arrived(result->slot) && slot_contents(result->slot)->has_overflow;
}

static bool finish_if_whole(struct result *result) {
  if (!slot_has_arrived(result->slot))
    return false;
  if (lacks_overflow(result)) {
    pending.has_overflow = true;
    return false;
  }
  finish(result, true);
  return true;
}

void results_collect(void) {
  for (struct result *result = TAILQ_FIRST(&pending.list), *next; result; result = next) {
    next = TAILQ_NEXT(result, by_age);
    finish_if_whole(result);
  }
  pending.count_after_sweep = pending.count;
}

// Streams end their launches in any order. A sweep over all waits until the list has doubled.
static void collect_cheaply(void) {
  while (pending.count && finish_if_whole(TAILQ_FIRST(&pending.list)))
    continue;
  pending.count_after_sweep = min_u64(pending.count_after_sweep, pending.count);
  if (pending.count >= 2 * pending.count_after_sweep + FEWEST_FOR_SWEEP)
    results_collect();
}

static struct result *first_that_lacks_overflow(void) {
  struct result *result = TAILQ_FIRST(&pending.list);
  while (result && !lacks_overflow(result))
    result = TAILQ_NEXT(result, by_age);
  return result;
}

// No other thread finishes such a result while this one holds `fetching`.
static void fetch_overflows(void) {
  lock_take(&pending.fetching);
  guarded_lock(&gpu_lock);
  for (struct result *result = first_that_lacks_overflow(); result;
       result = first_that_lacks_overflow()) {
    guarded_unlock(&gpu_lock);
    struct device *device = result->slot->device;
    struct own_calls own = own_calls_begin(device->api, device->number);
    bool is_here = slot_fetch_overflow(result->slot);
    own_calls_end(&own);
    guarded_lock(&gpu_lock);
    finish(result, is_here);
  }
  pending.has_overflow = false;
  guarded_unlock(&gpu_lock);
  lock_drop(&pending.fetching);
}

void results_collect_with_driver(void) {
  if (!__atomic_load_n(&pending.count, __ATOMIC_RELAXED))
    return;
  guarded_lock(&gpu_lock);
  collect_cheaply();
  bool has_overflow = pending.has_overflow;
  guarded_unlock(&gpu_lock);
  if (has_overflow)
    fetch_overflows();
}

static void give_up(const struct device *device) {
  lock_take(&pending.fetching);
  guarded_lock(&gpu_lock);
  results_collect();
  for (struct result *result = TAILQ_FIRST(&pending.list), *next; result; result = next) {
    next = TAILQ_NEXT(result, by_age);
    if (!device || result->slot->device == device)
      finish(result, false);
  }
  guarded_unlock(&gpu_lock);
  lock_drop(&pending.fetching);
}

static size_t count_still_running(void) {
  size_t count = 0;
  guarded_lock(&gpu_lock);
  results_collect();
  const struct result *result;
  TAILQ_FOREACH (result, &pending.list, by_age)
    count += !slot_has_arrived(result->slot);
  guarded_unlock(&gpu_lock);
  return count;
}

static void wait_while_results_come(void) {
  size_t fewest = SIZE_MAX;
  uint64_t since_ns = 0;
  for (size_t count = count_still_running(); count; count = count_still_running()) {
    if (count < fewest)
      since_ns = clock_ns();
    fewest = min_u64(fewest, count);
    if ((clock_ns() - since_ns) / NS_PER_MS > RESULT_TIMEOUT_MS)
      return;
    sleep_ns(POLL_NS);
  }
  count_still_running(); // It reads those that came during the last count.
}

void results_drain(void) {
  wait_while_results_come();
  if (is_exiting)
    give_up(NULL);
}

// Registered after the driver has started, so it runs before the driver's own teardown.
static void drain_at_exit(void) {
  is_exiting = true;
  wait_while_results_come();
  bool was_own_work = own_work_begin();
  fetch_overflows();
  own_work_end(was_own_work);
  give_up(NULL);
}

static void watch_for_exit(void) {
  static atomic_bool is_watching;
  if (LIKELY(is_watching) || atomic_exchange(&is_watching, true))
    return;
  bool was_own_work = own_work_begin();
  atexit(drain_at_exit);
  own_work_end(was_own_work);
}

void results_await(struct result *result) {
  watch_for_exit();
  struct slot *slot = result->slot;
  const struct api_calls *calls = &slot->device->api->calls;
  void *stream = slot->stream;
  bool is_queued = slot_fetch(slot);

  guarded_lock(&gpu_lock);
  if (!pending.count)
    TAILQ_INIT(&pending.list);
  TAILQ_INSERT_TAIL(&pending.list, result, by_age);
  pending.count++;
  pending.bytes += weight_of(slot);
  if (!is_queued)
    finish(result, false);
  collect_cheaply();
  pending.bytes_after_wait = min_u64(pending.bytes_after_wait, pending.bytes);
  bool must_wait = pending.bytes > pending.bytes_after_wait + MOST_PENDING_BYTES;
  bool has_overflow = pending.has_overflow;
  guarded_unlock(&gpu_lock);

  if (must_wait) {
    calls->wait_for_stream(stream);
    guarded_lock(&gpu_lock);
    results_collect();
    pending.bytes_after_wait = pending.bytes;
    guarded_unlock(&gpu_lock);
  }
  if (must_wait || has_overflow)
    fetch_overflows();
}

void device_resetting(struct api *api, int number) {
  if (!__atomic_load_n(&pending.count, __ATOMIC_RELAXED))
    return;
  struct own_calls own = own_calls_begin(api, number);
  api->calls.wait_for_device();
  own_calls_end(&own);
  fetch_overflows();
}

void device_was_reset(struct api *api, int number) {
  struct own_calls own = own_calls_begin(api, CURRENT_DEVICE);
  struct device *device = device_for(api, number);
  own_calls_end(&own);
  if (!device)
    return;
  give_up(device);
  guarded_lock(&gpu_lock);
  slots_forget_table(device);
  device_forget_memory(device);
  guarded_unlock(&gpu_lock);
}
