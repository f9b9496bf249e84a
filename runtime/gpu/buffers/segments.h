// The starts of the segments that kernels look addresses up in; see gpu_slot. Callers hold gpu_lock.
//
// A start too many does no harm, so a free changes nothing, and an allocation at most adds to the
// recent starts. Only when those are many is the table made again. With extents, every change does that.
#pragma once

#include "abi/device_counters.h"
#include "base/compiler.h"

enum { MOST_RECENT_STARTS = 512 };

// It never changes.
struct segment_table {
  unsigned references;
  bool has_extents;
  size_t bitmap_words;                  // What the extents take of a slot's bitmap.
  size_t count, bytes, allocated_bytes; // `bytes` from `starts` on.
  uint64_t starts[];
};

struct segments {
  struct segment_table *table; // NULL if there is no memory for it.
  const uint64_t *recent;
  size_t recent_count;
};

// Borrowed until the lock is dropped.
struct segments segments_now(bool needs_extents);
void segment_table_release(struct segment_table *table);

void segments_note_buffer(uintptr_t start, uintptr_t end);
void segments_note_removal(void);
