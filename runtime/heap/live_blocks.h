// What the core needs to know of host memory. runtime/host provides it.
#pragma once

#include "base/clock.h"
#include "stats/context.h"

// A live block of the host heap, or of block.h.
struct live_block {
  struct context *context; // NULL for one that is in no profile.
  uintptr_t address;
  uint64_t bytes;
  bool is_handle;      // There are no bytes at its address.
  uint8_t *leak_state; // For the leak scan's use; 0 at first.

  // Only from a walk with `measure`.
  struct time_and_cpu born;
  uint64_t accesses, device_accesses, untouched_bytes;
};
typedef void (*block_visitor)(const struct live_block *block, void *data);

// With `measure` it takes the heaps' locks in turn; without, the caller has stopped them all.
void heap_walk(block_visitor visit, void *data, bool measure);

// Finds the live block that holds `address`. It takes no lock.
bool heap_find(uintptr_t address, struct live_block *block);

// Whether `address` is in the part of the heap that a forked child inherited.
bool heap_is_inherited(uintptr_t address);

void heaps_lock_all(void);
void heaps_unlock_all(void);

// From now on, freeing the block at `address` first calls blocks_close_in_heap_block.
void heap_note_sub_blocks(uintptr_t address);

enum { FINEST_TRACKED_BITS = 6 };

// Makes counters fine enough to tell this range from what is around it, and returns the size of
// their granule as a power of two; 0 if the range cannot be counted.
unsigned access_counters_track(uintptr_t address, uint64_t bytes);

// The accesses so far to a tracked range. Only differences between two calls mean anything.
uint64_t access_counters_read(uintptr_t address, uint64_t bytes, unsigned granule_bits);

void host_start(void);

// Whether a new thread should call host_start_thread before the program's code, to run at full speed.
bool host_wants_threads(void);
void host_start_thread(void);

// Nothing of the parent's heap or counts is in a forked child's profile.
void host_after_fork(void);

// The prof_measured bits that describe the host.
uint64_t host_measured(void);
