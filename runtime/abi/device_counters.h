// The device memory that instrumented kernels and the runtime share: a table that says which
// buffer holds an address, and the counters of the running launch.
#pragma once

#include <stdalign.h>
#include <stdint.h>

#define GPU_CHANNEL_NAME "__gpu_memprof_channel"

// Beside each kernel, an exact variant that looks up every access. It runs when one base pointer
// may reach several buffers, as in a pool. The runtime knows an instrumented kernel by its having
// one.
#define GPU_EXACT_VARIANT_SUFFIX "__gpu_memprof_exact"

enum gpu_features {
  GPU_USES_UNIT_LINES = 1,
  GPU_USES_DETAIL = 2,
};

// One device variable for each code object. With null addresses, kernels count nothing.
struct gpu_channel {
  uint64_t table, counters;
  uint64_t features; // Set by the compiler, in the variable's host shadow too.
};

// Segments cover the whole address space; each ends where the next starts.
struct gpu_segment {
  uint64_t start;
  uint64_t row; // 0 where there is no buffer.
};

// Followed by segment_count + 1 segments, the last of which starts at UINT64_MAX.
struct gpu_table {
  uint32_t segment_count, row_count;
  uint32_t stripe_mask;    // Work-groups spread their atomics over copies of the rows.
  uint32_t one;            // The runtime copies it to the host to learn that a launch has ended.
  uint64_t extents_offset; // From the table.
  uint64_t rows_offset, details_offset, faults_offset; // From the counters.
};

// Counting by kind and width gives accesses and bytes from one addition. An access of another size
// counts under a smaller width, and its other bytes under GPU_EXTRA_BYTES.
enum gpu_access_kind { GPU_READ, GPU_WRITE, GPU_ATOMIC, GPU_ACCESS_KINDS };
enum {
  GPU_WIDTHS = 5, // 1, 2, 4, 8 and 16 bytes.
  GPU_EXTRA_BYTES = GPU_WIDTHS,
  GPU_CELLS_PER_KIND,
  GPU_CELLS = GPU_ACCESS_KINDS * GPU_CELLS_PER_KIND,
  GPU_RANGE_STEP_BYTES = 8, // memcpy and memset count one access for each step.
};
struct gpu_row {
  uint64_t cells[GPU_CELLS];
};

// Counts that one compute unit has not yet added to a row; the runtime adds what is left.
enum { GPU_LINES_PER_UNIT = 8 };
struct gpu_unit_line {
  alignas(64) uint64_t start;
  uint64_t bytes, row;
  struct gpu_row counts;
};

// Zero before each launch. Followed by the unit lines, and then by what the table's offsets name.
struct gpu_counters {
  alignas(64) uint64_t has_opaque_access; // The kernel ran code whose accesses cannot be seen.
};

// The rest is for -fgpu-memprof-detail.

struct gpu_extent {
  uint64_t start, bytes;
  uint64_t outer_start, outer_bytes; // Of the allocation, where the row is a pool's sub-block.
  uint64_t is_freed;
};

enum { GPU_HEAT_BINS = 32, GPU_MEMORY_SEGMENT_BYTES = 64 };
struct gpu_detail {
  uint64_t segments, ideal_segments;
  uint64_t write_hash_sum; // Of hash(end) - hash(start) over all writes; see gpu_address_hash.
  uint64_t heat[GPU_HEAT_BINS];
};

// Where one write ends and the next starts, the two hashes cancel. So if the writes cover a range
// exactly once, their sum is hash(end) - hash(start) of that range.
static inline uint64_t gpu_address_hash(uint64_t address) {
  uint64_t mixed = (address ^ address >> 31) * 0x9e3779b97f4a7c15;
  mixed = (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9;
  return mixed ^ mixed >> 32;
}

enum { GPU_MAX_FAULTS = 32, GPU_LOCATION_BYTES = 200 };
struct gpu_fault {
  uint64_t key; // 0 if this entry is unused.
  uint64_t count, row, kind, address, bytes, is_after_free;
  char source_location[GPU_LOCATION_BYTES];
};
