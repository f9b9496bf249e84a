// Records the allocations, frees, copies and sets of HIP and CUDA. Call these without gpu_lock.
#pragma once

#include "blocks/tracked_block.h"
#include "format/schema_gpu.h"
#include "gpu/buffers/buffers.h"
#include "gpu/common/api.h"

enum memory_kind {
  MEMORY_DEVICE,
  MEMORY_MANAGED,
  MEMORY_PINNED,
  MEMORY_REGISTERED, // Host memory that the program has from elsewhere.
  MEMORY_MAPPED,     // A part of a reserved range, which may go on in the next buffer.
  MEMORY_ARRAY,      // A handle.
};

void memory_allocated(struct api *api, const struct call_site *site, enum memory_kind kind,
                      const void *address, uint64_t bytes, void *stream);
void memory_allocated_at(struct api *api, const struct stack *stack, enum memory_kind kind,
                         const void *address, uint64_t bytes, void *stream);
void memory_unmapped(const struct call_site *site, const void *address, uint64_t bytes);
void memory_set_context(const void *address, const void *context);
// Before and after a device's reset or a context's end. The first keeps the buffers that nothing points to as leaks;
// the function of `site` must have saved the program's registers, by __builtin_unwind_init.
void memory_resetting(struct buffer_owner owner, const struct call_site *site);
void memory_reset(struct buffer_owner owner, const struct call_site *site);

// One end of a copy. With neither an address nor an array it is not followed.
struct copy_endpoint {
  const void *address;
  uint64_t pitch; // From one row to the next; 0 for a single row.
  const void *array;
  uint64_t slice_pitch;
};
struct extent {
  size_t width, height, depth; // The width is in bytes. A height or depth of 0 copies nothing.
};

// A copy or a set.
struct transfer {
  struct copy_endpoint to, from;
  struct extent extent;
  bool is_set;
  uint64_t stream; // A key of waits.h; 0 in a graph.
};

void memory_transferred(const struct transfer *transfer);

// The host has waited for all earlier work of the current device, or of a stream.
void memory_device_waited(struct api *api);
void memory_stream_waited(struct api *api, void *stream);

// The bytes in each of an array's elements, or 1 if that is not known.
void array_set_element_bytes(const void *array, uint64_t bytes);
uint64_t array_element_bytes(const void *array);

// Adds prof_usage_flags to the buffer at `address`.
void memory_flag(const void *address, uint64_t flags);

// Another process can now do anything to the buffer at `address`.
void memory_shared(const void *address);

// A call may have copied or set anything.
void memory_changed_unseen(void);
