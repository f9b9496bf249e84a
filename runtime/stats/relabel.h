// Moves a live block to the context of its label, as if it had been allocated there.
#pragma once

#include "stats/context_stats.h"

struct moved_block {
  uint64_t bytes, live_bytes; // They differ for a mapping of which a part was given back.
  uint32_t born_ms;
  bool was_used; // Some access or copy is already in its context's sums.
};

// Needs the shard's lock. Returns the block's new stats, or `from` when there is no memory.
struct context_stats *stats_relabel(struct context_stats *from, const char *label,
                                    struct moved_block block);
