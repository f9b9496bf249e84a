// The blocks that kernels can reach, in order of address. Callers hold gpu_lock, except where
// noted.
#pragma once

#include "abi/device_counters.h"
#include "blocks/tracked_block.h"
#include "gpu/buffers/buffer_usage.h"

struct buffer {
  struct block *block;
  struct buffer *parent; // For a pool's sub-block.
  struct api *api;
  int device;
  unsigned references;
  bool is_freed;      // It is kept only so that detail builds can see uses after the free.
  bool is_unmeasured; // A kernel that was not measured may have touched it.
  bool may_adjoin;    // One pointer may reach both it and another buffer.
  uint32_t row;       // In the newest map.
  uint32_t samples_left;
  bool was_sampled;
  uint64_t host_accesses; // At the last sample.
  struct buffer_usage usage;
};

// What the table of a launch is made from. It never changes, and it keeps its buffers.
struct buffer_map {
  uint64_t number; // No two maps have the same.
  unsigned references;
  bool needs_exact_variants; // One base pointer may reach several rows.
  bool has_host_visible;
  size_t row_count, segment_count, allocated_bytes;
  struct gpu_segment *segments; // With the one that ends them.
  struct buffer *rows[];        // Row 0 is NULL.
};

// The block observer. They take the lock.
void buffers_block_opened(struct block *block);
void buffers_block_closing(struct block *block);

void buffer_release(struct buffer *buffer);

// The innermost live buffer at `address`, or NULL. `*end` gets the address where that changes.
struct buffer *buffer_at(uintptr_t address, uintptr_t *end);

// The first allocation of the device, or NULL.
struct buffer *buffer_on_device(const struct api *api, int device);

// Its counts may now be too low, and nothing may be concluded from its uses.
void buffer_mark_unmeasured(struct buffer *buffer);
void buffers_mark_all_unmeasured(bool copies_too);

// A reference to the map of the buffers as they are now, or NULL if there is no memory.
struct buffer_map *buffer_map_get(void);
void buffer_map_release(struct buffer_map *map);

// Makes the last few freed allocations stay in the maps, or lets them go.
void buffers_keep_freed(void);
void buffers_forget_freed(void);
