// A context: all allocations from one source stack in one space, and what happened to them.
#pragma once

#include "format/schema_gpu.h"
#include "format/schema_merged.h"
#include "model/accesses.h"

// The `context` field inside each record below means nothing here; use `id`.
struct context {
  uint64_t id; // Counts from 1 within its profile.
  enum prof_space space;
  bool in_driver;     // A driver allocated it for itself, inside the API call that is frame 0.
  const char *pool;   // The pool that handed it out, or "".
  const char *label;  // The program's name for its blocks, or NULL.
  struct stack stack; // Frame 0 is the allocating function, so it is never empty.
  uint64_t stack_id;  // The id in MemProf's text.

  const char *backs_pool; // The pool that carves up its blocks, or NULL.
  const char *variable;   // Such as "d_b (double[1024])", or NULL if the sources were not read.
  struct prof_totals totals;
  struct prof_summary summary;

  struct accesses *accesses; // NULL, or owned.
  struct element_type *type; // NULL unless the sources were read, and tell.

  // Records that not every context has: NULL, or owned. Each has a row in context_parts.
  struct prof_leaks *leaks;
  struct prof_host_detail *host_detail;
  struct prof_device_detail *device_detail;
  struct prof_usage *usage;
  struct prof_activity *activity;
};

// An optional record whose first field is a context's id. A row in this table is all it takes for
// the record to be read, summed over addresses and processes, and written by `merge`.
struct context_part {
  uint64_t type;
  size_t member; // The offset of its pointer in struct context.
  size_t bytes;
  void (*add)(void *sum, const void *more); // NULL adds field by field.
};
extern const struct context_part context_parts[];
extern const size_t context_part_count;

const void *context_part(const struct context *context, const struct context_part *part);
void context_add_part(struct context *context, const struct context_part *part, const void *more);

// Adds the figures of `more`, which is the same context in other processes.
// `first_member` is the index that the first of those has in the sum.
void context_add(struct context *sum, const struct context *more, uint64_t first_member);
void totals_add(struct prof_totals *sum, const struct prof_totals *more);
void traffic_add(struct prof_traffic *sum, const struct prof_traffic *more);
void context_free(struct context *context);

extern const char *const space_names[PROF_SPACES];

// Whether a figure was measured in full. One that was not must never be shown as 0.
bool has_host_accesses(const struct context *context);
bool has_host_detail(const struct context *context); // If so, a NULL host_detail means zeros.
bool has_device_traffic(const struct context *context);
bool has_copies(const struct context *context);
bool has_accesses(const struct context *context); // Both the host's and the device's.
// The traffic of one side, or NULL if that side's reads and writes were not told apart.
const struct prof_traffic *context_traffic(const struct context *context, enum side side);
// Whether its sites on that side were recorded. They are all only if its traffic was measured in full.
bool has_sites(const struct context *context, enum side side);
bool has_whole_traffic(const struct context *context, enum side side);
// Some block went to realloc or to a library function, whose accesses are not counted.
bool has_escaped(const struct context *context);
uint64_t context_accesses(const struct context *context);

bool is_suppressed(const struct context *context);
// Definitely and indirectly lost, unless suppressed.
uint64_t lost_bytes(const struct context *context);
uint64_t lost_blocks(const struct context *context);

// The frame to show for it: the user's innermost, else the caller of the allocating function.
const struct frame *context_site(const struct context *context);
// The frame that holds its variable, which may be a caller of the site. Failing that, the site.
const struct frame *context_variable_frame(const struct context *context);
// The user's frames counted outwards from level 0, or NULL if there are not that many.
const struct frame *context_user_frame(const struct context *context, size_t level);
// The user's frame that called the site, or NULL.
const struct frame *context_caller(const struct context *context);
// Its label in quotes, or else its variable, or NULL.
const char *context_name(const struct context *context);
// A new string with the variable's frame, at most `callers` of the user's frames, and the variable
// if it is known: "grab a.c:3 < main a.c:9 grid (float[64])".
char *context_text(const struct context *context, size_t callers);
const char *space_noun(enum prof_space space);
// What to call one of its blocks: "block", "buffer", "event" and so on.
const char *context_noun(const struct context *context);
