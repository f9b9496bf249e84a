// The records that only `gpu-memprof merge` writes. A merged profile starts with one
// PROF_MEMBER per process in place of PROF_PROCESS, and has no modules: the `offset` of each
// prof_frame is the id of a PROF_SOURCE_FRAME. Its other records are those of any profile.
#pragma once

#include "format/schema.h"

enum prof_merged_type {
  PROF_MEMBER = 32,
  PROF_SOURCE_FRAME = 33,
  PROF_SUMMARY = 34,
};

enum prof_growth_unit { PROF_PER_MARK, PROF_PER_SECOND, PROF_GROWTH_UNITS };

// What is kept of each process. Strings: host name, command line, executable.
struct prof_member {
  uint64_t pid, parent_pid, start_unix_ns, rank_plus_one;
  uint64_t duration_ns, measured, ending, signal;
  uint64_t growth_units; // Bit n: it had enough snapshots to tell growth in prof_growth_unit n.
  uint64_t allocs, lost_bytes, lost_blocks, peak_rss_bytes;
  uint64_t peak_bytes[PROF_SPACES];
};

// Strings: linkage name, source file, module; "" where unknown. Ids count from 1.
struct prof_source_frame {
  uint64_t id, offset;
  uint64_t line, column, function_line, inlined, in_system_header, has_allocator_type;
};

// How a figure varies over the processes that have the context.
struct prof_spread {
  uint64_t min, max;
  uint64_t max_member; // Counts the PROF_MEMBER records from 0.
};
enum prof_spread_kind {
  PROF_SPREAD_PEAK_BYTES,
  PROF_SPREAD_LOST_BYTES,
  PROF_SPREAD_LOST_BLOCKS,
  PROF_SPREAD_GROWTH_BYTES,
  PROF_SPREADS
};

// IEEE doubles, stored by their bits.
struct prof_growth {
  double bytes, blocks;
};

enum prof_summary_flags {
  PROF_SUPPRESSED = 1,
  PROF_NO_HOST_DETAIL = 2,
  PROF_BACKS_POOL = 4,
  PROF_NO_SITES = 8, // It comes from a profile of version 1.
};

// What was worked out for a context in each process, and then summed. It follows the context.
// Strings: with PROF_BACKS_POOL, the pool that carves up its blocks; its variable, or "".
struct prof_summary {
  uint64_t context, flags, members;
  struct prof_growth growth[PROF_GROWTH_UNITS];
  struct prof_spread spread[PROF_SPREADS];
  uint64_t variable_frame; // Which frame of the stack has the variable.
  // Without marks, the same growth by the program's clock. At most one of the two is set.
  struct prof_growth per_launch, per_allocation;
};
