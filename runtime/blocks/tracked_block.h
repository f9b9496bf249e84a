// Blocks that the host allocator did not make: GPU memory, OpenCL objects and pools' sub-blocks.
// All functions are thread-safe, and those that take a block accept NULL and do nothing.
#pragma once

#include "base/call_site.h"
#include "format/schema_sites.h"

struct context;
struct stack;

enum block_traits {
  BLOCK_HOST_VISIBLE = 1,   // Count the host's accesses to it.
  BLOCK_DEVICE_VISIBLE = 2, // Kernels can reach it by address.
  BLOCK_HANDLE = 4,         // The address is an opaque handle, with no bytes behind it.
};

// What may be read without a lock, while a reference is held.
struct block {
  uint64_t serial;
  uintptr_t address;
  uint64_t bytes;
  enum prof_space space;
  unsigned traits;
  uint64_t context_id;
  uint64_t opened_ns;
  struct block *parent;  // For a sub-block, the block that holds it, if that is known.
  uintptr_t held_handle; // For a handle, another that it keeps alive, or 0.
  void *owner_data;      // For the GPU layer.
};

// Records an allocation. The block is borrowed: it lasts until it is closed.
// Returns NULL if the profiler is out of memory.
struct block *block_open(const struct call_site *site, enum prof_space space, uintptr_t address,
                         uint64_t bytes, unsigned traits);
// The same with a stack that was taken earlier.
struct block *block_open_at(const struct stack *stack, enum prof_space space, uintptr_t address,
                            uint64_t bytes, unsigned traits);

// Records the free of the block that starts at `address` and of its sub-blocks; call it before the
// memory is given back. Returns false if there is none, and records a double free if there was.
bool block_close(const struct call_site *site, uintptr_t address);

// The same around a call that may fail. The first returns a reference, which the second drops. If
// another thread is given the address in between, its block takes this one's place, and stays.
struct block *block_close_begin(const struct call_site *site, uintptr_t address);
void block_close_end(const struct call_site *site, struct block *block, bool was_freed);

// Returns a reference to the innermost open block that holds `address` or has it as its handle.
struct block *block_find(uintptr_t address);

// A closed block enters its MIB when the last reference goes, so counts may come after the free.
void block_retain(struct block *block);
void block_release(struct block *block);

// These add to the block and to its parent.
void block_add_device(struct block *block, const struct prof_site_counts *counts);
void block_add_copy(struct block *block, uint64_t bytes_in, uint64_t bytes_out);
void block_flag(struct block *block, enum prof_totals_flags flags);

void block_add_device_offset(struct block *block, struct prof_offset_counts counts);

// The host's accesses to an open, host-visible block so far.
uint64_t block_host_accesses(struct block *block);

// Notes that a GPU API copies to or from `address`, if that is in a block of the host heap.
void block_note_host_copy(uintptr_t address);

// Kernels may use the heap block that holds `address`, if there is one. The observer is told.
void block_adopt_from_heap(uintptr_t address);

// Puts kernels' accesses to live heap blocks into their MIBs. A free does that for its own block.
void blocks_count_device_accesses_in_heap(void);

// A kernel used some block of the heap, and which is not known. One thread at a time may call it.
void blocks_note_unknown_heap_use(void);

// Records a bad access by device code. `source_location` is copied.
void block_device_fault(struct block *block, enum prof_fault_kind kind, const char *source_location,
                        int64_t offset, uint64_t access_bytes, uint64_t count);

// Tells the GPU layer of every block, pools' sub-blocks too. Called with no lock held.
struct block_observer {
  void (*opened)(struct block *block);
  void (*closing)(struct block *block);
  void (*labelled)(struct block *block); // Its context_id has changed.
};
void block_observe(const struct block_observer *observer);
