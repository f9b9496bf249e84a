// The raw profile of LLVM's MemProf, which llvm-profdata reads. The runtime and the tools both write it.
#pragma once

#include "format/schema_sites.h"

#include <stddef.h>

// A module's executable segment.
struct raw_segment {
  uint64_t start, end, load_bias;
  uint64_t build_id_bytes;
  uint8_t build_id[32];
};

// A context's host accesses. Only a detail build has any rows.
struct raw_offsets {
  const struct prof_offset_counts *rows;
  size_t count;
};

struct raw_context {
  uint64_t id;
  struct prof_mib mib;
  uint64_t first_alloc_ms, last_free_ms;
  struct raw_offsets offsets;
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

// MemProf's histogram has an entry for each 8 bytes of the largest block. There is none for large
// blocks, nor where offsets were folded.
enum { LARGEST_HISTOGRAM_BYTES = 64 << 10, LONGEST_HISTOGRAM = LARGEST_HISTOGRAM_BYTES / 8 };
struct histogram {
  size_t length;
  uint64_t entries[LONGEST_HISTOGRAM];
};

// The result is valid until the next call.
const struct histogram *histogram_of(const struct prof_mib *mib, struct raw_offsets offsets);
