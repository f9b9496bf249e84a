// When and on which CPU something happened, cheaply enough for every malloc and free.
#pragma once

#include "base/base.h"

#include <sched.h>
#include <sys/rseq.h>

enum { CPU_BITS = 12, MAX_CLOCK_LAG_MS = 3600000, CLOCK_BEAT_NS = 2 * NS_PER_MS };

struct clock_cache {
  uint64_t read_at_cycles, ns;
  uint32_t ms;
  uint32_t beat, uses_left; // While the beat is this one, it may be used so often unchecked.
  uint64_t checked_at_cycles;
};
extern THREAD_LOCAL struct clock_cache clock_cache;

// Changes every CLOCK_BEAT_NS while some thread needs the time very often; else it is 0.
extern _Atomic uint32_t clock_beat;

void clock_check(void);

// For the writer. The first gives a beat and returns true if any thread wants more of them; the
// second says that none will come for a while.
bool clock_give_beat(void);
void clock_stop_beat(void);

struct moment {
  uint32_t ms; // Wraps after 49 days; differences stay right.
  uint32_t cpu;
};

ALWAYS_INLINE uint32_t current_cpu(void) {
  const volatile struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
  int cpu = (int)area->cpu_id;
  return (uint32_t)(LIKELY(cpu >= 0) ? cpu : sched_getcpu()) % (1 << CPU_BITS);
}

// At most 0.1 ms old; just after a burst of calls, at most a beat.
ALWAYS_INLINE struct moment moment_now(void) {
  if (LIKELY(clock_cache.uses_left &&
             clock_cache.beat == atomic_load_explicit(&clock_beat, memory_order_relaxed)))
    clock_cache.uses_left--;
  else
    clock_check();
  return (struct moment){clock_cache.ms, current_cpu()};
}

// Time starts again at 0, in a forked child.
void clock_restart(void);

uint64_t thread_cpu_ns(void);
