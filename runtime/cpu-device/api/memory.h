// The blocks of memory that the device knows.
#pragma once

#include "api/hip.h"
#include "api/ranges.h"

enum block_kind {
  NO_BLOCK,
  DEVICE = 1,
  MANAGED = 2,
  PINNED = 4,
  REGISTERED = 8,
  KERNEL_HEAP = 16,
  MAPPED = 32, // By hipMemMap.
};

struct block {
  struct range range;
  enum block_kind kind;
  int device;
  unsigned flags;
  bool is_coarse_grained;
  // An allocation node's block is known from the node's creation on, and is allocated only from a
  // launch to a free.
  bool is_of_graph, is_allocated;
  uint64_t holds;
  const void *freed_in; // A stream.
};

// These do not keep their errors for hipGetLastError.
hipError_t allocate_block(void **address, size_t bytes, enum block_kind kind, unsigned flags);
// Takes the kind, device, flags and is_of_graph from `wanted`. `stream` may be NULL.
hipError_t allocate_like(void **address, size_t bytes, struct block wanted, const void *stream);
hipError_t free_block(void *address, unsigned kinds);
// For memory that is not the allocator's. Fails if part of it is known already.
bool register_block(void *address, size_t bytes, struct block wanted);

// Graph nodes and queued frees hold blocks. A freed block is not reused while it is held.
struct block *hold_block_at(const void *start); // NULL if no block starts there.
void hold_block(struct block *block);
void drop_block(struct block *block);
// Returns false if it was free already. `stream`, unless NULL, may reuse it at once.
bool free_held_block(struct block *block, const void *stream);
void allocate_held_block(struct block *block);

// For device memory that is in no block.
bool claim_device_bytes(int device, uint64_t bytes);
void return_device_bytes(int device, uint64_t bytes);

// The block that holds `address`; its kind is NO_BLOCK if there is none.
struct block block_at(const void *address);
void set_coarse_grained(const void *address, bool is_coarse_grained);
uint64_t bytes_in_use(int device);
void free_all_blocks(int device);
