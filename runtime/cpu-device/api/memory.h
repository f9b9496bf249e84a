// The blocks of memory that the device knows.
#pragma once

#include "api/hip.h"
#include "api/ranges.h"

typedef enum {
  NO_BLOCK,
  DEVICE = 1,
  MANAGED = 2,
  PINNED = 4,
  REGISTERED = 8,
  KERNEL_HEAP = 16
} kind_t;

typedef struct {
  range_t range;
  kind_t kind;
  int device;
  unsigned flags;
} block_t;

// These do not note their errors.
hipError_t allocate_block(void **address, size_t bytes, kind_t kind, unsigned flags);
hipError_t free_block(void *address, unsigned kinds);
hipError_t register_block(void *address, size_t bytes, unsigned flags);

// The block that holds `address`; its kind is NO_BLOCK if there is none.
block_t block_at(const void *address);
uint64_t bytes_in_use(int device);
void free_all_blocks(int device);
