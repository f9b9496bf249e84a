// The raw profile of LLVM's MemProf, which llvm-profdata reads. The runtime and the tools both write it.
#pragma once

#include "format/schema.h"

#include <stddef.h>

// A module's executable segment.
struct raw_segment {
  uint64_t start, end, load_bias;
  uint64_t build_id_bytes;
  uint8_t build_id[32];
};

struct raw_context {
  uint64_t id;
  struct prof_mib mib;
  uint64_t first_alloc_ms, last_free_ms;
  const uint64_t *heat;            // Of prof_host_detail, or NULL.
  size_t first_address, addresses; // Its stack, innermost first.
};

struct raw_profile {
  const struct raw_segment *segments;
  const struct raw_context *contexts;
  size_t segment_count, context_count;
  const uint64_t *addresses; // Each is inside a call instruction.
};

typedef void (*raw_sink)(const void *data, size_t bytes, void *sink);
void raw_profile_write(const struct raw_profile *profile, raw_sink put, void *sink);

// Where a module that has no address of its own is said to be, far from all that have one.
static inline uint64_t raw_spare_bias(uint64_t module_number) {
  return module_number << 48;
}

// MemProf's histogram has an entry for each 8 bytes of a block. A heat map is relative to each block's
// size, so there is none where the sizes differ; nor for large blocks. `heat` may be NULL.
size_t histogram_length(const struct prof_mib *mib, const uint64_t *heat);
uint64_t histogram_entry(const struct prof_mib *mib, const uint64_t *heat, size_t index);
