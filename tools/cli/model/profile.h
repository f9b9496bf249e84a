// The model that every analysis, report and exporter reads: one process, or the sum of several.
// Wherever a record of the format names a context, it holds the id of a struct context here.
#pragma once

#include "model/context.h"
#include "support/arrays.h"
#include "support/text.h"

struct process {
  struct prof_member figures;
  const char *host, *command, *executable;
};

// What is live at a mark or at a tick of the clock.
struct snapshot {
  uint64_t time_ns;
  uint64_t mark; // Counts from 1; 0 for a tick.
  const char *label;
  GArray *changes; // struct prof_live, by context: what to add, modulo 2^64, to the previous one.
  GArray *buffers; // struct prof_buffer, as in a PROF_MARK_BUFFERS record.
  uint64_t events, launches; // As in prof_snapshot.
};

struct peak {
  uint64_t time_ns, bytes;
  GArray *buffers; // struct prof_buffer
};

// All the stretches of work that have one name, inside ranges of the same names.
struct named_range {
  const char *name;
  const char *path; // "step > solve": the names of the ranges around it, and its own.
  uint64_t count, duration_ns;
};

struct range_slice {
  const char *name, *path;
  uint64_t thread, start_ns, duration_ns;
};

struct dispatch {
  struct prof_dispatch launch; // Its `kernel`, `stack` and `range` mean nothing here.
  const struct name *kernel;
  const struct stack *stack;      // Interned; NULL if it is not known.
  const char *label, *range_path; // Of the innermost range at its launch, or NULL.
  bool is_timed;
  uint64_t start_ns, duration_ns;
  struct prof_dispatch_buffer *buffers; // By context, each once.
  size_t buffer_count;
};

struct fault {
  struct prof_fault figures;
  struct stack stack;          // Where it happened on the host. Empty for device code.
  const char *device_location; // For device code, "file:line" or a kernel's name; else "".
};

// In a sum, peaks are added though they came at different times, timelines are added from each
// process's start, and marks and equal dispatches are added by number. Ticks and the lists of
// buffers, whose addresses belong to one process, are dropped.
struct profile {
  GArray *processes;   // struct process
  GPtrArray *contexts; // struct context, by id
  GPtrArray *notes;    // Sentences on what is missing.
  GArray *timeline;    // struct prof_sample
  GArray *snapshots;   // struct snapshot, in order
  GArray *dispatches;  // struct dispatch, by id
  GArray *ranges;      // struct named_range, each path once
  GArray *slices;      // struct range_slice; none in a sum
  GArray *faults;      // struct fault
  GArray *leak_links;  // struct prof_leak_link, of blocks that are not suppressed
  struct peak peaks[PROF_SPACES];
  GHashTable *context_set, *fault_ids;
};

struct profile *profile_new(void);
void profile_free(struct profile *profile);

// Finds the context with the space, driver flag, pool, label and stack of `key`, or adds an empty one.
struct context *profile_intern_context(struct profile *profile, const struct context *key);
// Adds the count to an equal fault if there is one, and otherwise stores a copy.
void profile_add_fault(struct profile *profile, const struct fault *fault);
void profile_add_note(struct profile *profile, const char *text);

// These sort by context and add up the rows of each.
void compact_changes(GArray *changes);
void compact_buffers(struct dispatch *dispatch);
// Drops the other snapshots, and folds the changes of each into the next that is kept.
void keep_snapshots(GArray *snapshots, bool (*is_kept)(const struct snapshot *));

// Orders by id. It returns 0 for the same launch in two processes, which a sum adds up.
int compare_dispatches(const void *left, const void *right);

// Adds the buffers of `more`, whose contexts are those of the same profile. The sum has the earlier
// start and the longer duration, and a stack only if both have the same.
void dispatch_add(struct dispatch *sum, const struct dispatch *more);

// Adds `more` to `sum`, and frees it.
void profile_add(struct profile *sum, struct profile *more);

// Drops the other contexts and all that names them. The timeline stays whole.
void profile_keep_contexts(struct profile *profile, bool (*is_kept)(const struct context *));

static inline struct context *profile_context(const struct profile *profile, uint64_t id) {
  return profile->contexts->pdata[id - 1];
}
static inline struct dispatch *profile_dispatch(const struct profile *profile, size_t index) {
  return &g_array_index(profile->dispatches, struct dispatch, index);
}
static inline struct process *profile_process(const struct profile *profile, size_t index) {
  return &g_array_index(profile->processes, struct process, index);
}

// How many processes measured `what`.
size_t profile_count_measured(const struct profile *profile, enum prof_measured what);
// False if some process has a malloc of its own, whose blocks are not in the profile.
bool profile_sees_host_heap(const struct profile *profile);
// No process was killed or is still running.
bool profile_has_ended(const struct profile *profile);
// The same, and none lost records.
bool profile_is_complete(const struct profile *profile);
uint64_t profile_duration_ns(const struct profile *profile);
// False for shared memory, which has no peak.
bool profile_uses_space(const struct profile *profile, enum prof_space space);
// The space with the highest peak, pools and mappings aside.
enum prof_space profile_largest_space(const struct profile *profile);

// What is left of the peak resident size if all the spaces were resident at their peaks at once.
uint64_t unexplained_rss_bytes(const struct process *process);

// "rank 2 on node7", or "pid 4711".
struct short_text process_text(const struct process *process);

// Leaves out shared memory, and pools' sub-blocks, whose traffic is also in the rows of the blocks that hold them.
struct prof_dispatch_buffer dispatch_total(const struct profile *profile,
                                           const struct dispatch *dispatch);
// Only detail builds count it.
struct prof_traffic dispatch_shared_traffic(const struct profile *profile,
                                            const struct dispatch *dispatch);
static inline bool has_distinct_bytes(const struct prof_dispatch_buffer *buffer) {
  return buffer->accesses && buffer->accesses_in_distinct == buffer->accesses;
}
// An interned name for people: the kernel's, or for a library's kernel the function that the user
// called and where, as in "thrust::reduce at a.hip:12". Its label, in quotes, comes first.
const char *dispatch_name(const struct dispatch *dispatch);
// The interned name under which launches are summed.
const char *dispatch_kernel_name(const struct dispatch *dispatch);
// "device 0, stream 1", or what is known of that.
struct short_text dispatch_queue_text(const struct dispatch *dispatch);
// "measured", "not instrumented" and so on.
const char *dispatch_state_text(const struct dispatch *dispatch);
// A word, and a phrase on why it had that tier. NULL if the profile does not say.
const char *dispatch_tier_text(const struct dispatch *dispatch);
const char *dispatch_tier_reason(const struct dispatch *dispatch);
// In GB/s, over the bytes read and written. Returns false unless it was both measured and timed.
bool dispatch_bandwidth(const struct profile *profile, const struct dispatch *dispatch,
                        double *bandwidth);
