// The shape of the machine that the CPU device presents.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
  MAX_DEVICES = 16,
  MAX_UNITS = 1024,
  MAX_GROUP_SIZE = 1024,
  MAX_WAVE_SIZE = 64,
  MAX_SHARED_BYTES = 64 << 10,
  MAX_ITEMS_PER_UNIT = 2048,
  MAX_GROUPS_PER_UNIT = 32,
};

struct settings {
  int devices, units;
  uint64_t memory_bytes; // Of each device.
  bool shuffles;
  uint64_t shuffle_seed;
};

// From the environment, read once.
const struct settings *settings(void);
