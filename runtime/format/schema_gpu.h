// The records of a profile that describe kernels and their launches.
#pragma once

#include "format/schema.h"

#include <stddef.h>

enum prof_gpu_type {
  PROF_KERNEL = 16,
  PROF_DISPATCH = 17,
  PROF_LAUNCH_STACK = 18,
  PROF_DISPATCH_TIMES = 19,
  PROF_DEVICE_DETAIL = 80,
  PROF_USAGE = 81,
};

// Precedes its first dispatch. String: the linkage name, which may be mangled. Ids count from 1.
struct prof_kernel {
  uint64_t id;
};

// Precedes its first dispatch. Ids count from 1. String: the launching function, which is frame 0.
// Rows: its callers, as prof_frames.
struct prof_launch_stack {
  uint64_t id;
};

enum prof_dispatch_state {
  PROF_MEASURED,
  PROF_NOT_INSTRUMENTED,
  PROF_IN_GRAPH,
  PROF_IN_OPENCL,
  PROF_COUNTERS_LOST,
  PROF_OPAQUE_ACCESS, // It used textures or assembly, so its counts would be too low.
};

// How a launch was counted, from the cheapest way to the dearest.
enum prof_tier { PROF_NO_TIER, PROF_TIER_FORMULA, PROF_TIER_BLOCKS, PROF_TIER_LOOKUP };

// Why it got that tier. It means nothing with PROF_NO_TIER.
enum prof_tier_reason {
  PROF_WHY_AFFINE,          // Guards and trip counts are affine, so a formula does.
  PROF_WHY_NOT_AFFINE,      // A branch, trip count or address depends on data or is not affine.
  PROF_WHY_NO_FORMULA_HERE, // These arguments and this grid wrap around or have too many cases.
  PROF_WHY_LEAVES_BUFFER,   // An address range may leave its buffer.
  PROF_WHY_UNTRACED,        // Some pointer does not come from an argument.
  PROF_WHY_POOL,   // A pool or adjoining mappings are live: a pointer may reach several buffers.
  PROF_WHY_BUILD,  // A naive or detail build.
  PROF_WHY_COPIES, // The kernel has differing copies in several code objects.
};

// One launch. Records may come out of order; ids count from 0 in order of launch.
// Rows: the contexts that it touched.
struct prof_dispatch {
  uint64_t id, kernel, state, time_ns, device;
  uint64_t grid[3]; // In work-items.
  uint64_t workgroup[3];
  uint64_t lds_bytes, wave_size; // A wave size of 0 means that neither is known.
  uint64_t tier, tier_reason;

  // Each of these is 0 if it is not known.
  uint64_t stream_plus_one; // The null stream is 0; others count from 1 as they are first used.
  uint64_t stack;
  uint64_t scratch_bytes_plus_one, registers; // For each work-item of the program's own kernel.
  uint64_t range; // The innermost prof_named_range of the launching thread.
};
struct prof_dispatch_buffer {
  uint64_t context;
  uint64_t accesses; // An atomic is one access, one read and one write.
  struct prof_traffic traffic;
  // From detail builds: the memory segments that waves touched, and the fewest that would do.
  uint64_t segments, ideal_segments;
  // Also from those. The first is known only if the second equals `accesses`.
  uint64_t distinct_bytes, accesses_in_distinct;
};

// No fields. Rows: when dispatches ran, in any order, before or after their own records. In a merged
// profile, where ids repeat, the one row is for the dispatch just before it.
struct prof_dispatch_time {
  uint64_t dispatch, start_ns, duration_ns;
};

// From detail builds; the bins are those of prof_host_detail.
struct prof_device_detail {
  uint64_t context;
  uint64_t heat[PROF_HEAT_BINS];
};

enum prof_usage_flags {
  PROF_USE_UNSEEN = 1,       // Some use may be missing, or out of order.
  PROF_USE_BESIDE_MPI = 2,   // A library was loaded that can give device memory to a network card.
  PROF_USE_ADVISED = 4,      // The program prefetched it, or gave advice on its placement.
  PROF_USE_HOST_VISIBLE = 8, // The host can use it by plain loads and stores, which are not steps.
  PROF_USE_SEVERAL_STREAMS = 16, // Some buffer was used in more than one stream, or by a graph.
};

#define PROF_NEVER UINT64_MAX

// When a context's GPU buffers were used. A use is a copy, a set, or a launch that touches the
// buffer. An `_at` is a step: allocations, frees and uses each take one, in the order of the calls.
struct prof_usage {
  uint64_t context;

  // Unions over the buffers.
  uint64_t flags;
  uint64_t devices; // Bit n % 64 for device n.

  // Sums.
  uint64_t blocks, used_blocks;
  uint64_t held_bytes;              // The most that was live at once.
  uint64_t dead_writes, dead_bytes; // Copies and sets that were overwritten before any read.
  uint64_t dead_sets;               // Those of dead_writes that were sets.
  uint64_t handovers; // Times that a kernel touched it after the host had, after a kernel had.

  // The least, or PROF_NEVER.
  uint64_t opened_at, first_use_at;
  uint64_t first_use_launches; // How many launches of the process came before that use.
  uint64_t life_launches;      // From allocation to free.
  uint64_t lead_launches;      // From allocation to the first use.
  uint64_t tail_launches;      // From the last use to the free.
  uint64_t idle_launches;      // In the longest gap between two uses,
  uint64_t idle_to;            // which ends at this step

  // The most.
  uint64_t idle_from; // and starts at this one.
  uint64_t last_use_at, last_use_launches;
  uint64_t closed_at;   // PROF_NEVER if one was not freed.
  uint64_t stream;      // A key of the stream of the last use; 0 in a profile that lacks it.
  uint64_t finished_at; // The wait by which all uses were known to be over, or PROF_NEVER.
};

static inline void prof_usage_merge(struct prof_usage *sum, const struct prof_usage *more) {
  uint64_t *to = (uint64_t *)sum;
  const uint64_t *from = (const uint64_t *)more;
  bool is_first = !sum->blocks;
  for (size_t i = 1; more->blocks && i < sizeof *sum / sizeof *to; i++) {
    size_t offset = i * sizeof *to;
    if (offset < offsetof(struct prof_usage, blocks))
      to[i] |= from[i];
    else if (offset < offsetof(struct prof_usage, opened_at))
      to[i] += from[i];
    else if (is_first || (offset < offsetof(struct prof_usage, idle_from)) == (from[i] < to[i]))
      to[i] = from[i];
  }
}
