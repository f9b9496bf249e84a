// The blocks of memory that the device knows.
#pragma once

#include "api/hip.h"
#include "api/ranges.h"

enum block_kind { NO_BLOCK, DEVICE = 1, MANAGED = 2, PINNED = 4, REGISTERED = 8, KERNEL_HEAP = 16 };

struct block {
  struct range range;
  enum block_kind kind;
  int device;
  unsigned flags;
  bool is_coarse_grained;
};

// These do not keep their errors for hipGetLastError.
hipError_t allocate_block(void **address, size_t bytes, enum block_kind kind, unsigned flags);
hipError_t free_block(void *address, unsigned kinds);
hipError_t register_block(void *address, size_t bytes, unsigned flags);

// The block that holds `address`; its kind is NO_BLOCK if there is none.
struct block block_at(const void *address);
void set_coarse_grained(const void *address, bool is_coarse_grained);
uint64_t bytes_in_use(int device);
void free_all_blocks(int device);
