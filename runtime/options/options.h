// The run-time options. They hold their defaults until options_load has run.
#pragma once

#include "base/compiler.h"

typedef bool option_FLAG;
typedef uint64_t option_NUMBER;
typedef uint64_t option_LEVEL; // A number that may also be spelled as a flag.
typedef const char *option_TEXT;

#define QUARANTINE_BY_HEAP_SIZE UINT64_MAX

extern struct options {
#define OPTION(kind, name, initial, help) option_##kind name;
#include "options/options.def"
#undef OPTION
} options;

// Those that were set, even if to their default.
extern struct given_options {
#define OPTION(kind, name, initial, help) bool name;
#include "options/options.def"
#undef OPTION
} options_given;

extern bool options_loaded;

static inline bool options_ask_for_dumps(void) {
  return options.print_text || options.as_memprof;
}

// Where a failure is reported in MemProf's way, its limit of 1 TiB holds too.
static inline uint64_t options_largest_block(void) {
  uint64_t most =
      options.as_memprof || !options.allocator_may_return_null ? UINT64_C(1) << 40 : UINT64_MAX;
  return options.max_allocation_size_mb ? min_u64(most, options.max_allocation_size_mb << 20)
                                        : most;
}

// Reads the program's own defaults, MEMPROF_OPTIONS and GPU_MEMPROF_OPTIONS, each over the last.
// Does nothing if it ran before, or if libc has no environment yet.
void options_load(void);
