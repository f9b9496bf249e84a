// The records of a profile that describe the process, its allocations and how they changed over
// time. GPU records are in schema_gpu.h. Times count from the start of the process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum prof_type {
  // Kept records: each adds to the profile.
  PROF_PROCESS = 1,
  PROF_MODULE = 2,
  PROF_CONTEXT = 3,
  PROF_NOTE = 4,
  PROF_TIMELINE = 5,
  PROF_SNAPSHOT = 6,
  PROF_MARK_BUFFERS = 7,
  PROF_LEAK_LINKS = 8,
  PROF_NAMED_RANGE = 9,
  PROF_RANGE_SLICE = 10,
  PROF_NUMBERED_FRAME = 11,
  PROF_SHORT_CONTEXT = 12,
  // 16 to 31 are kept records of schema_gpu.h; 32 to 47 are written by `merge` only; 48 to 63
  // are in schema_sites.h, as are 112 to 127.

  // Replaced records: the last one with the same type and first field holds.
  PROF_FIRST_REPLACED = 64,
  PROF_STATUS = 64,
  PROF_TOTALS = 65,
  PROF_PEAK = 66,
  PROF_LEAKS = 67,
  PROF_FAULT = 68,
  PROF_HOST_DETAIL = 69,
  PROF_BRIEF_TOTALS = 77, // It and PROF_TOTALS replace each other.
  PROF_RANGE_TOTALS = 78,
  PROF_ACTIVITY = 79,
  // 80 to 95 are replaced records of schema_gpu.h.
};

enum prof_space {
  PROF_HOST,
  PROF_DEVICE,
  PROF_MANAGED,
  PROF_PINNED,
  PROF_POOL, // Carved out of blocks of the other spaces: never add it to them.
  PROF_OPENCL,
  PROF_MAPPED, // The program's anonymous mappings.
  PROF_SYMBOL, // __device__ and __constant__ variables.
  PROF_SHARED, // __shared__ variables, in detail builds. Each stands for its copies in all groups.
  PROF_SPACES,
};

// The stack of such a context is its variable's declaration.
static inline bool prof_is_declared(enum prof_space space) {
  return space == PROF_SYMBOL || space == PROF_SHARED;
}

// Whether MemProf's lines, the leak scan and the findings on lifetimes are for its contexts.
static inline bool prof_is_allocated(enum prof_space space) {
  return space != PROF_MAPPED && !prof_is_declared(space);
}

// The first record. Strings: host name, command line, executable, suppression file or "", the text
// of the program's default suppressions or "".
struct prof_process {
  uint64_t pid, parent_pid;
  uint64_t start_unix_ns;
  uint64_t rank_plus_one; // 0 outside MPI and Slurm.
};

// Strings: absolute path, build ID in hex or "". Ids count from 1.
struct prof_module {
  uint64_t id;
  uint64_t load_bias;
  uint64_t file_bytes, mtime_ns; // To notice a rebuild where there is no build ID.
};

enum prof_context_flags {
  // A driver allocated it for itself, inside the API call that the stack shows.
  PROF_CONTEXT_DRIVER = 1,
};

// One allocation call stack in one space. It precedes every record that names it. Ids count from 1.
// Strings: the allocating function, such as "malloc", which is frame 0; the pool's name or "";
// the label or "". Rows: its callers, innermost first.
struct prof_context {
  uint64_t id, space, flags;
  uint64_t stack_id;   // The id in MemProf's text.
  uint64_t unlabelled; // If not 0, the context whose stack and first two strings it shares.
};
struct prof_frame {
  uint64_t module; // 0 for code in no module; the offset is then the address.
  uint64_t offset; // Return address - 1 - load bias: inside the call instruction.
};

// The same as a prof_context, in fewer bytes. Rows: the ids of its inner frames. The others are the
// outermost frames of the prof_short_context before it.
struct prof_short_context {
  struct prof_context context;
  uint64_t shared_frames;
};
struct prof_numbered_frame {
  uint64_t id; // From 1.
  struct prof_frame frame;
};

// String: one sentence on something that is missing from the profile, and why.
struct prof_note {
  uint64_t time_ns;
};

// No fields. Rows: samples in time order, further apart as the run gets longer. In the file each is
// a prof_sample_row; see sample.h.
struct prof_sample {
  uint64_t time_ns;
  uint64_t rss_bytes; // 0 where it was not read.
  uint64_t live_bytes[PROF_SPACES];
  uint64_t highest_bytes[PROF_SPACES]; // The most seen since the previous sample.
};

// What is live at a gpu_memprof_mark (string: its label) or at a tick. A tick comes from the
// time of day or from the program's own clock, which counts its allocations and launches.
// Rows: only the contexts that changed since the previous snapshot of either kind.
struct prof_snapshot {
  uint64_t time_ns;
  uint64_t mark; // Counts from 1; 0 for a tick.
  uint64_t events,
      launches; // The program's clock, and the launches in that; 0 for other snapshots.
};
struct prof_live {
  uint64_t context, blocks, bytes;
};

// One block outside the host heap, a pool's sub-block, or a host block that a pool carves up.
struct prof_buffer {
  uint64_t serial; // Counts from 1, in order of allocation.
  uint64_t context, address, bytes;
  uint64_t parent; // For a sub-block, the serial of the block that holds it, else 0.
};

// Follows a mark's snapshot. Rows: the prof_buffers that came since the previous mark, and, with
// context 0, those that went.
struct prof_mark_buffers {
  uint64_t mark;
};

enum prof_measured {
  PROF_HAS_HOST_HEAP = 1,
  PROF_HAS_HOST_ACCESSES = 2, // Some loaded code was instrumented.
  PROF_HAS_HOST_DETAIL = 4,   // All instrumented code was built with -fgpu-memprof-detail.
  PROF_HAS_LEAKS = 8,
  PROF_HAS_ALL_HOST_CODE = 16, // All that the program links is instrumented, or a runtime library.
  PROF_LOST_RECORDS = 32, // Some allocations or records are missing, so any figure may be too low.
  PROF_HAS_PROGRAM_CLOCK = 64,
};
enum prof_ending { PROF_RUNNING, PROF_EXITED, PROF_EXITED_AT_ONCE, PROF_EXECED, PROF_SIGNALLED };

// Closes each checkpoint. The profile is complete if the last one is not PROF_RUNNING.
struct prof_status {
  uint64_t zero;
  uint64_t time_ns, measured, ending;
  uint64_t signal;
  uint64_t peak_rss_bytes; // As the kernel keeps it; 0 if it was not read.
};

struct prof_range {
  uint64_t total, min, max;
};
struct prof_traffic {
  uint64_t reads, writes, bytes_read, bytes_written;
};

// MemProf's memory info block, over freed and live blocks. `accesses` is host plus device.
struct prof_mib {
  uint64_t blocks;
  struct prof_range size, accesses, lifetime_ms;
  struct prof_range access_density;   // accesses * 100 / size
  struct prof_range lifetime_density; // access_density * 1000 / max(lifetime_ms, 1)
  uint64_t migrated, lifetime_overlaps, same_alloc_cpu, same_dealloc_cpu;
};

enum prof_totals_flags {
  PROF_NO_HOST_COUNTS = 1,   // Host accesses to some block could not be told from its neighbours'.
  PROF_NO_DEVICE_COUNTS = 2, // Device code that was not measured may have touched some block.
  PROF_DEVICE_VISIBLE = 4,   // Kernels can reach its blocks, so `device` means something.
  PROF_HOST_COPIED = 8,      // A GPU API copied to or from some block, and the bytes are unknown.
  PROF_ESCAPED =
      16, // Some block was given to realloc, or to code that does not count its accesses.
};

// A sub-block's accesses and copies count for it and for the block that holds it.
struct prof_totals {
  uint64_t context, flags;
  uint64_t allocs, frees, bytes_allocated;
  uint64_t live_blocks, live_bytes;
  uint64_t peak_bytes;                    // This context's own highest.
  uint64_t blocks_at_peak, bytes_at_peak; // Its share when its space was at its peak.
  uint64_t first_alloc_ms, last_free_ms;
  uint64_t host_accesses;
  struct prof_traffic device;
  uint64_t copied_in, copied_out;
  // Of large host blocks, the bytes on pages that no code at all touched, as the kernel tells.
  uint64_t untouched_bytes;
  struct prof_mib mib;
};

// The totals of a context whose blocks were all freed in the millisecond and on the CPU in which they
// were allocated, as those of most stacks are. mib.h makes prof_totals of them.
struct prof_brief_totals {
  uint64_t context, flags, blocks, peak_bytes, first_alloc_ms, last_free_ms, same_cpu;
  struct prof_range size, accesses, access_density;
};

// The exact peak of a space. Rows: the prof_buffers of that space live then, and their sub-blocks.
struct prof_peak {
  uint64_t space;
  uint64_t time_ns, bytes;
};

enum prof_leak_kind {
  PROF_DEFINITELY,
  PROF_INDIRECTLY,
  PROF_POSSIBLY,
  PROF_REACHABLE,
  PROF_LEAK_KINDS
};

// The leak scan's result, for a context with live blocks. Pools and mappings have none.
struct prof_leaks {
  uint64_t context;
  uint64_t blocks[PROF_LEAK_KINDS], bytes[PROF_LEAK_KINDS];
  uint64_t suppressed_blocks, suppressed_bytes; // The tools move them here from the kinds above.
};

// No fields. Rows: indirectly lost blocks of `context`, which a block of `parent` points to, on a
// chain that starts at a lost block of `leader`.
struct prof_leak_link {
  uint64_t context, parent, leader;
  uint64_t blocks, bytes;
};

enum prof_fault_kind {
  PROF_DOUBLE_FREE,
  PROF_INVALID_READ,
  PROF_INVALID_WRITE,
  PROF_USE_AFTER_FREE
};

// Bad uses of a context's blocks from one place. Rows: that place's stack, as prof_frames.
// String: for device code the place as "file:line", or the kernel's name; there are no rows then.
struct prof_fault {
  uint64_t id;
  uint64_t kind, context, count;
  uint64_t offset, access_bytes, block_bytes; // Of the first one; the offset is two's complement.
};

enum { PROF_HEAT_BINS = 32 };

// From detail builds. Bin i counts the accesses that start in the i-th 32nd of their block.
struct prof_host_detail {
  uint64_t context;
  struct prof_traffic traffic;
  uint64_t heat[PROF_HEAT_BINS];
};

// For a context of one large host block: how long its count of accesses was seen to stand still
// before its first change, between two changes at most, and after the last.
struct prof_activity {
  uint64_t context, blocks;
  uint64_t lead_ms, idle_ms, tail_ms;
};

// A name that the program gave to stretches of its work, inside the range `outer` or in none (0).
// Ids count from 1. Strings: the name; in a merged profile also the names of all around it.
struct prof_named_range {
  uint64_t id, outer;
};

// How often it was entered, and the time of those that have ended.
struct prof_range_totals {
  uint64_t range, count, duration_ns;
};

// One such stretch. Only the first of a run are recorded.
struct prof_range_slice {
  uint64_t range, thread, start_ns, duration_ns;
};
