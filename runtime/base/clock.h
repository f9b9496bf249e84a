// When and on which CPU something happened, cheaply enough for every malloc and free.
#pragma once

#include "base/compiler.h"

#include <sched.h>
#include <sys/rseq.h>
#include <time.h>

enum { CPU_BITS = 12, MAX_CLOCK_LAG_MS = 3600000, CLOCK_EPOCH_NS = 2 * NS_PER_MS };

struct clock_cache {
  uint64_t read_at_cycles, ns;
  uint32_t ms;
  uint32_t epoch;     // clock_epoch at the last check.
  uint32_t uses_left; // How often the time may be used in that epoch without another check.
  uint64_t checked_at_cycles;
};
extern THREAD_LOCAL struct clock_cache clock_cache;

// Changes every CLOCK_EPOCH_NS while some thread needs the time very often; else it is 0.
extern _Atomic uint32_t clock_epoch;

// Never calls a clock_gettime of the program's own, which could not run on the writer thread.
uint64_t clock_read_ns(clockid_t clock);

// Nanoseconds since the process started or forked.
uint64_t clock_ns(void);
// The same for a reading of CLOCK_MONOTONIC.
uint64_t clock_since_start(uint64_t monotonic_ns);

// Refreshes this thread's cache if it is stale.
void clock_check(void);

// For the writer thread. Returns true if it should be called again after CLOCK_EPOCH_NS.
bool clock_advance_epoch(void);

// For the writer thread, before work that may take long: threads then check the time at each use.
void clock_stop_epochs(void);

struct time_and_cpu {
  uint32_t ms; // Wraps after 49 days; differences stay right.
  uint32_t cpu;
};

ALWAYS_INLINE uint32_t current_cpu(void) {
  const volatile struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
  int cpu = (int)area->cpu_id;
  return (uint32_t)(LIKELY(cpu >= 0) ? cpu : sched_getcpu()) % (1 << CPU_BITS);
}

// At most 0.1 ms old; just after a burst of calls, at most CLOCK_EPOCH_NS.
ALWAYS_INLINE struct time_and_cpu time_and_cpu_now(void) {
  if (LIKELY(clock_cache.uses_left &&
             clock_cache.epoch == atomic_load_explicit(&clock_epoch, memory_order_relaxed)))
    clock_cache.uses_left--;
  else
    clock_check();
  return (struct time_and_cpu){clock_cache.ms, current_cpu()};
}

uint64_t thread_cpu_ns(void);
