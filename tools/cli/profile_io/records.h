// The first pass over a profile file: checks every record and notes where the needed ones are.
#pragma once

#include "format/record.h"
#include "model/profile.h"
#include "profile_io/symbolizer.h"

enum { MAX_STACK_DEPTH = 1024 };

// The bytes of one record, which has been checked.
typedef const uint8_t *record_ref;

// A context as the runtime knew it: a stack of addresses.
struct raw_context {
  struct prof_context figures;
  const struct name *api;
  const char *pool, *label;
  struct raw_context *labelled; // One of the contexts that share its stack, and how many do.
  size_t label_count;
  const struct stack **callers;
  size_t caller_count;
  record_ref totals, summary;
  record_ref sites[SIDES], offsets[SIDES];
  struct element_type *type;

  // For the second pass.
  struct context *context;
  struct prof_live live; // At the latest snapshot.

  record_ref parts[]; // One for each of context_parts.
};

struct raw_fault {
  struct prof_fault figures;
  const char *device_location;
  const struct stack **callers;
  size_t caller_count;
};

// The stack of a launch, or of an access site.
struct raw_stack {
  const struct name *api; // NULL for a site.
  const struct stack **callers;
  size_t caller_count;
  const struct stack *expanded; // For the second pass.
};

struct records {
  struct symbolizer *symbolizer;
  GArray *processes; // struct process
  bool merged;
  const char *suppression_file, *default_suppressions;
  GPtrArray *contexts, *faults; // In order of appearance.
  GPtrArray *history;           // The record_refs of notes, samples, snapshots and dispatches.
  record_ref peaks[PROF_SPACES];
  GHashTable *contexts_by_id, *faults_by_id, *modules_by_id, *frames_by_id, *kernels_by_id;
  GHashTable *launch_stacks_by_id, *sites_by_id, *device_frames_by_id;
  GHashTable *shared_lines_by_id; // Their latest record_refs.
  GPtrArray *numbered_frames;     // Their stacks of source frames, by id less 1.
  const struct raw_context *last_short_context;
  uint32_t version;
  GArray *ranges; // struct named_range, by id less 1.
};

struct records *records_new(struct symbolizer *symbolizer);
void records_free(struct records *records);

// Returns false, and keeps nothing of it, if the record makes no sense after the earlier ones.
bool records_add(struct records *records, record_ref record, struct prof_view *view);

// For site_records.c: reads a stack's rows. Returns a new struct raw_stack, or NULL if they are no stack.
struct raw_stack *records_read_stack(struct records *records, struct prof_view *view);

// NULL for an id that is not known.
struct named_range *records_range(const struct records *records, uint64_t id);

struct prof_view record_view(record_ref record);
struct prof_totals record_totals(record_ref record);

static inline void *by_id(GHashTable *table, uint64_t id) {
  return g_hash_table_lookup(table, GSIZE_TO_POINTER(id));
}
