// Attributes and small arithmetic that all of the runtime uses.
#pragma once

#include "arch/arch.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden")))
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Put it after a last call that reads the caller's frame, which a tail call would destroy first.
#define PREVENT_TAIL_CALL() __asm__ volatile("")

enum { NS_PER_MS = 1000000, WORD_BYTES = sizeof(uintptr_t) };

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
  return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
  return a > b ? a : b;
}

static inline uint64_t gcd_u64(uint64_t a, uint64_t b) {
  while (b) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static inline uint64_t round_down(uint64_t value, uint64_t power_of_two) {
  return value & ~(power_of_two - 1);
}

static inline uint64_t round_up(uint64_t value, uint64_t power_of_two) {
  return round_down(value + power_of_two - 1, power_of_two);
}
