// A clock that counts the program's allocations and launches, and so runs alike on any machine and
// in any build. Snapshots at its ticks show growth in a program that makes no marks.
#pragma once

#include "stats/context_stats.h"

void program_clock_add_batch(struct stats_shard *shard);

// Needs the shard's lock. The snapshot is taken when the thread leaves the guard.
ALWAYS_INLINE void program_clock_note_allocation(struct stats_shard *shard) {
  shard->allocs_left--;
  if (UNLIKELY(shard->allocs_left < 0))
    program_clock_add_batch(shard);
}

void program_clock_note_launch(void);
