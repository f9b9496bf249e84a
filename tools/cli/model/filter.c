// Cuts a profile down to some of its contexts.
#include "model/profile.h"

#include <string.h>

// Each row has a context's id at `offset`. Returns how many rows are kept.
static size_t renumber_rows(void *rows, size_t count, size_t row_bytes, size_t offset,
                            const uint64_t *new_ids) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    char *row = (char *)rows + i * row_bytes;
    uint64_t *id = (uint64_t *)(row + offset);
    bool is_dropped = *id && !new_ids[*id];
    *id = new_ids[*id];
    if (!is_dropped)
      memmove((char *)rows + kept++ * row_bytes, row, row_bytes);
  }
  return kept;
}

#define RENUMBER(array, type, member)                                                              \
  g_array_set_size(array, renumber_rows((array)->data, (array)->len, sizeof(type),                 \
                                        offsetof(type, member), new_ids))

static void copy_faults(struct profile *to, const struct profile *from, const uint64_t *new_ids) {
  EACH (struct fault, fault, from->faults) {
    fault->figures.context = new_ids[fault->figures.context];
    if (fault->figures.context)
      profile_add_fault(to, fault);
  }
}

static void renumber_history(struct profile *profile, const uint64_t *new_ids) {
  EACH (struct snapshot, snapshot, profile->snapshots) {
    RENUMBER(snapshot->changes, struct prof_live, context);
    RENUMBER(snapshot->buffers, struct prof_buffer, context);
  }
  EACH (struct dispatch, dispatch, profile->dispatches)
    dispatch->buffer_count = renumber_rows(dispatch->buffers, dispatch->buffer_count,
                                           sizeof *dispatch->buffers, 0, new_ids);
  for (int space = 0; space < PROF_SPACES; space++)
    RENUMBER(profile->peaks[space].buffers, struct prof_buffer, context);
  RENUMBER(profile->leak_links, struct prof_leak_link, context);
  RENUMBER(profile->leak_links, struct prof_leak_link, parent);
  RENUMBER(profile->leak_links, struct prof_leak_link, leader);
}

// A space's peak becomes what the rest held at it.
static void take_from_peaks(struct profile *profile, const struct context *context) {
  uint64_t *bytes = &profile->peaks[context->space].bytes;
  *bytes -= MIN(*bytes, context->totals.bytes_at_peak);
  EACH (struct process, process, profile->processes) {
    uint64_t *own = &process->figures.peak_bytes[context->space];
    *own = MIN(*own, *bytes);
  }
}

void profile_keep_contexts(struct profile *profile, bool (*is_kept)(const struct context *)) {
  g_autofree uint64_t *new_ids = g_new0(uint64_t, profile->contexts->len + 1);
  g_autoptr(GPtrArray) all = g_steal_pointer(&profile->contexts);
  profile->contexts = g_ptr_array_new();
  EACH_POINTER (struct context, context, all) {
    if (is_kept(context)) {
      g_ptr_array_add(profile->contexts, context);
      new_ids[context->id] = profile->contexts->len;
      context->id = profile->contexts->len;
    } else {
      take_from_peaks(profile, context);
      g_hash_table_remove(profile->context_set, context);
      context_free(context);
    }
  }
  renumber_history(profile, new_ids);
  // A fault's key has its context's id, so they are entered anew.
  struct profile *other = profile_new();
  copy_faults(other, profile, new_ids);
  GArray *faults = other->faults;
  GHashTable *fault_ids = other->fault_ids;
  other->faults = profile->faults;
  other->fault_ids = profile->fault_ids;
  profile->faults = faults;
  profile->fault_ids = fault_ids;
  profile_free(other);
}
