// Keeps each thread's copy of the time fresh.
//
// The cycle counter only tells when to read the real clock again, so it needs no calibration. Even
// reading it costs as much as the rest of a malloc. So a thread in a burst of calls reuses its time
// a few times unchecked, as long as the writer thread has not advanced the epoch.
#include "base/clock.h"

#include "base/fork.h"
#include "base/real_function.h"

enum { CACHE_CYCLES = 100000, BURST_CYCLES = 50000, BURST_USES = 31, EPOCHS_AFTER_BURST = 25 };

THREAD_LOCAL struct clock_cache clock_cache;
_Alignas(64) _Atomic uint32_t clock_epoch;

static _Atomic uint64_t start_ns;
static atomic_bool are_epochs_wanted;

void clock_check(void) {
  uint64_t cycles = arch_cycles();
  bool is_burst = cycles - clock_cache.checked_at_cycles < BURST_CYCLES;
  clock_cache.checked_at_cycles = cycles;
  clock_cache.epoch = atomic_load_explicit(&clock_epoch, memory_order_relaxed);
  clock_cache.uses_left = is_burst && clock_cache.epoch ? BURST_USES : 0;
  if (cycles - clock_cache.read_at_cycles <= CACHE_CYCLES)
    return;
  clock_cache.read_at_cycles = cycles;
  clock_cache.ns = clock_ns();
  clock_cache.ms = (uint32_t)(clock_cache.ns / NS_PER_MS);
  if (is_burst && !are_epochs_wanted)
    are_epochs_wanted = true;
}

bool clock_advance_epoch(void) {
  static uint32_t last_epoch, epochs_left;
  if (atomic_exchange(&are_epochs_wanted, false))
    epochs_left = EPOCHS_AFTER_BURST;
  else if (epochs_left)
    epochs_left--;
  last_epoch += 2; // Its lowest bit is set below, so that a running epoch is never 0.
  clock_epoch = epochs_left ? last_epoch | 1 : 0;
  return epochs_left;
}

void clock_stop_epochs(void) {
  clock_epoch = 0;
}

uint64_t clock_read_ns(clockid_t clock) {
  struct timespec now;
  REAL(clock_gettime)(clock, &now);
  return (uint64_t)now.tv_sec * 1000 * NS_PER_MS + now.tv_nsec;
}

uint64_t clock_since_start(uint64_t monotonic_ns) {
  if (UNLIKELY(!start_ns))
    start_ns = monotonic_ns;
  return monotonic_ns - min_u64(start_ns, monotonic_ns);
}

uint64_t clock_ns(void) {
  return clock_since_start(clock_read_ns(CLOCK_MONOTONIC));
}

// Time starts again at 0.
static void restart_clock(void) {
  start_ns = 0;
  clock_epoch = 0;
  clock_cache = (struct clock_cache){0};
}
RUN_IN_CHILD(restart_clock);

uint64_t thread_cpu_ns(void) {
  return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}
