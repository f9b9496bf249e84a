// The heap's live blocks, as checkpoints, pools and the leak scan see them.
#pragma once

#include "base/clock.h"
#include "heap/heap.h"
#include "stats/context.h"

// A live block of the host heap, or a tracked block.
struct live_block {
  struct context *context; // NULL for one that is in no profile.
  uintptr_t address;
  uint64_t bytes;
  bool is_handle;               // There are no bytes at its address.
  const uintptr_t *held_handle; // For a handle: where it keeps another, or 0.
  void *owner_data;             // That of a tracked block.
  uint8_t *leak_state;          // For the leak scan's use.

  // The counts are filled in only by the visits "with counts".
  struct time_and_cpu born;
  uint64_t accesses, device_accesses, untouched_bytes;
};
typedef void (*block_visitor)(const struct live_block *block, void *data);

// Visits the heap's live blocks, with their accesses. Takes the heaps' locks in turn.
void heap_visit_with_counts(block_visitor visit, void *data);

// For the leak scan, which has called heaps_lock_all.
void heap_visit_locked(block_visitor visit, void *data);

// Finds the live block that holds `address`. It takes no lock.
bool heap_find(uintptr_t address, struct live_block *block);

// Whether `address` is in the part of the heap that a forked child inherited.
bool heap_is_inherited(uintptr_t address);

void heaps_lock_all(void);
void heaps_unlock_all(void);

// From now on, freeing the block at `address` first calls sub_blocks_close_in_heap_block.
void heap_note_sub_blocks(uintptr_t address);
