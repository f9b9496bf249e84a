// The shape of the machine that the CPU device presents.
#pragma once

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
};

// From the environment, read once.
const struct settings *settings(void);
