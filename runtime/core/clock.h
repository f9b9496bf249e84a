// When and on which CPU something happened, cheaply enough for every malloc and free.
#pragma once

#include "core/base.h"

#include <sched.h>
#include <sys/rseq.h>

enum { CLOCK_CACHE_CYCLES = 100000, CPU_BITS = 12 };

struct clock_cache {
  uint64_t read_at_cycles, ns;
  uint32_t ms;
};
extern THREAD_LOCAL struct clock_cache clock_cache;

struct moment {
  uint32_t ms; // Wraps after 49 days; differences stay right.
  uint32_t cpu;
};

ALWAYS_INLINE uint32_t current_cpu(void) {
  const volatile struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
  int cpu = (int)area->cpu_id;
  return (uint32_t)(LIKELY(cpu >= 0) ? cpu : sched_getcpu()) % (1 << CPU_BITS);
}

// At most 0.1 ms old. The cycle counter only says when to read the real clock again, so it needs
// no calibration.
ALWAYS_INLINE struct moment moment_now(void) {
  uint64_t cycles = __builtin_ia32_rdtsc();
  if (UNLIKELY(cycles - clock_cache.read_at_cycles > CLOCK_CACHE_CYCLES)) {
    uint64_t ns = clock_ns();
    clock_cache = (struct clock_cache){cycles, ns, (uint32_t)(ns / NS_PER_MS)};
  }
  return (struct moment){clock_cache.ms, current_cpu()};
}

// Time starts again at 0, in a forked child.
void clock_restart(void);

uint64_t thread_cpu_ns(void);
