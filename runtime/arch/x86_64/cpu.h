// The instructions that C cannot express.
#pragma once

#include <stdint.h>

// Goes up at a steady rate of a few GHz.
static inline uint64_t arch_cycles(void) {
  return __builtin_ia32_rdtsc();
}

// For the body of a spin loop.
static inline void arch_pause(void) {
  __builtin_ia32_pause();
}

// One instruction, so that a signal handler's add cannot fall in between. Not atomic across
// threads.
static inline __attribute__((always_inline)) void counter_add(uint64_t *counter, uint64_t count) {
  __asm__("addq %1, %0" : "+m"(*counter) : "er"(count));
}

// Steps of CRC-32C. A function that uses them must be marked ARCH_USES_CRC32C.
#define ARCH_USES_CRC32C __attribute__((target("sse4.2")))

ARCH_USES_CRC32C static inline uint32_t arch_crc32c_word(uint32_t crc, uint64_t word) {
  return (uint32_t)__builtin_ia32_crc32di(crc, word);
}

ARCH_USES_CRC32C static inline uint32_t arch_crc32c_byte(uint32_t crc, uint8_t byte) {
  return __builtin_ia32_crc32qi(crc, byte);
}
