// Keeps one entry for each kind of fault, context and source location.
#include "stats/faults.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "base/reentrancy.h"
#include "profile/record_queue.h"
#include "stacks/modules.h"

struct fault {
  struct prof_fault record;
  uint64_t written_count;
  const char *source_location;
  struct fault *next;
  size_t frame_count;
  struct prof_frame frames[];
};

static struct {
  struct lock lock;
  struct hash_table by_key;
  struct fault *all;
} faults;
CLEAR_IN_CHILD(faults);

static void add(uint64_t key, struct prof_fault record, const struct stack *stack,
                const char *source_location) {
  size_t depth = stack ? stack->depth : 0;
  struct fault *fault = internal_alloc(sizeof *fault + depth * sizeof *fault->frames);
  if (!fault || !hash_table_put(&faults.by_key, key, fault))
    return;
  uint64_t identity;
  fault->record = record;
  fault->record.id = faults.by_key.count;
  fault->source_location = source_location ? internal_strdup(source_location) : NULL;
  fault->frame_count = stack ? modules_resolve(stack, fault->frames, &identity) : 0;
  fault->next = faults.all;
  faults.all = fault;
}

void fault_record(struct context *context, struct prof_fault record, const struct stack *stack,
                  const char *source_location) {
  record.context = context->id;
  uint64_t key = stack ? stack->hash : hash_text(0, source_location);
  key = hash_step(hash_step(key, context->id), record.kind) | 1;
  guarded_lock(&faults.lock);
  struct fault *fault = hash_table_get(&faults.by_key, key);
  if (fault)
    fault->record.count += record.count;
  else
    add(key, record, stack, source_location);
  guarded_unlock(&faults.lock);
}

void faults_write(void) {
  guarded_lock(&faults.lock);
  for (struct fault *fault = faults.all; fault; fault = fault->next) {
    if (fault->written_count == fault->record.count)
      continue;
    fault->written_count = fault->record.count;
    profile_add(&(struct prof_record){PROF_FAULT, PROF_FIELDS(fault->record),
                                      PROF_ROWS(fault->frames, fault->frame_count),
                                      .strings = {fault->source_location}});
  }
  guarded_unlock(&faults.lock);
}
