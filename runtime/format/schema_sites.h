// The records of a profile that say which code accessed a context's blocks, and at which offsets.
#pragma once

#include "format/schema.h"

enum prof_site_type {
  PROF_ACCESS_SITE = 48,
  PROF_DEVICE_FRAME = 49,
  PROF_ELEMENT_TYPE = 50, // Written by `merge` only, as is the next.
  PROF_FIELD = 51,

  // No fields but a context's id. Rows: prof_site_counts.
  PROF_HOST_SITES = 112,
  PROF_DEVICE_SITES = 113,
  // The same, from detail builds. Rows: prof_offset_counts.
  PROF_HOST_OFFSETS = 114,
  PROF_DEVICE_OFFSETS = 115,
  PROF_SHARED_LINE = 116,
};

// A place in the code that accesses memory. It precedes every record that names it. Ids count from 1.
// Rows: its frames, innermost first.
struct prof_access_site {
  uint64_t id;
};

// Device code has no addresses that the tools could look up, so its frames come with their names.
// A prof_frame in no module, at this offset plus an id, stands for one.
#define PROF_DEVICE_FRAMES (UINT64_C(1) << 62)

// Strings: linkage name, source file or "". Ids count from 1.
struct prof_device_frame {
  uint64_t id;
  struct prof_frame host_code; // Some that was compiled with it, for telling system headers.
  uint64_t line, column, function_line, inlined;
};

struct prof_site_counts {
  uint64_t site;     // 0 if it is not known.
  uint64_t accesses; // An atomic is one access, one read and one write.
  struct prof_traffic traffic;

  // The rest is for kernels. Read from a buffer that nothing had written; written, and then
  // overwritten before any read.
  uint64_t unwritten_bytes, dead_bytes;
  // From detail builds. A step is a segment of a buffer that a wave touched, or a pass through the
  // banks of shared memory.
  uint64_t steps, ideal_steps;
  // A stride is the distance between the addresses of a wave's first two active lanes. All are the
  // same if the mean of their squares is the square of their mean.
  uint64_t strides, stride_bytes, stride_squares;
};

static inline void prof_site_counts_add(struct prof_site_counts *sum,
                                        const struct prof_site_counts *more) {
  for (unsigned i = 1; i < sizeof *sum / sizeof(uint64_t); i++)
    // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): it loses track of nested structs.
    ((uint64_t *)sum)[i] += ((const uint64_t *)more)[i];
}

// Accesses of `bytes` bytes that start at `offset` in their block, or a whole number of periods
// after it. With a period of 0 the offset is exact. Rows may repeat.
struct prof_offset_counts {
  uint64_t period, offset, bytes;
  uint64_t reads, writes;
  // If not 0, all rows with these two came from loops or copies that went `step` bytes at a time, and
  // in all a multiple of `span`. So they are spread evenly over any period that divides that.
  uint64_t step, span;
};

enum { PROF_CACHE_LINE_BYTES = 64 };

// A cache line in a block that threads took turns to write, each to bytes of its own.
struct prof_shared_line {
  uint64_t id;
  uint64_t context;
  uint64_t handovers; // At least this many; 0 once two threads were seen to write the same byte.
  struct {
    uint64_t site, offset, bytes;
  } writes[2]; // The last two, by different threads.
};

enum prof_type_flags {
  PROF_TYPE_IS_OPEN = 1, // It ends in a flexible array.
};

// What a context's blocks hold, after a header of `header_bytes`. String: the type's name.
struct prof_element_type {
  uint64_t context, flags;
  uint64_t bytes, header_bytes;
};

// A field of the type just before. Strings: its name, its type.
struct prof_field {
  uint64_t context;
  uint64_t offset, bytes;
};
