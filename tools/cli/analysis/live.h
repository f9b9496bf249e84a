// What was live at one moment, and how much of each pool was in use.
#pragma once

#include "model/profile.h"

struct amount {
  uint64_t bytes, blocks;
};

void amount_add(struct amount *sum, struct amount more);

struct live_memory {
  struct amount *live; // By context id.
  GArray *buffers;     // struct prof_buffer, in order of allocation. None in a sum of processes.
};

struct live_memory live_memory_at_snapshot(const struct profile *profile,
                                           const struct snapshot *snapshot);
// Has only that space's contexts, and the sub-blocks in its buffers.
struct live_memory live_memory_at_peak(const struct profile *profile, enum prof_space space);
void live_memory_clear(struct live_memory *memory);

// Updates `live`, which is indexed by context id, from the previous snapshot to this one.
void apply_snapshot(struct amount *live, const struct snapshot *snapshot);

struct pool_use {
  const char *name;
  struct amount reserved; // The blocks of the contexts that back it.
  struct amount in_use;
};
// Returns a new array of struct pool_use.
GArray *pools_at(const struct profile *profile, const struct live_memory *memory);

// Sets `backs_pool` of the contexts whose blocks hold a sub-block at some mark or peak.
void find_pool_backing(struct profile *profile);
