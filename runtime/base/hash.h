// A fast 64-bit hash. Stack ids are made from it, so it must not change between releases.
#pragma once

#include <stdint.h>

static inline uint64_t hash_step(uint64_t hash, uint64_t word) {
  __uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15;
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_text(uint64_t hash, const char *text) {
  for (; *text; text++)
    hash = hash_step(hash, (uint8_t)*text);
  return hash_step(hash, 1);
}
