// Keeps each thread's open ranges, and sums them by their names and nesting.
#include "stats/named_ranges.h"

#include "base/atomic_list.h"
#include "base/clock.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "base/reentrancy.h"
#include "format/schema.h"
#include "profile/record_queue.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_SLICES = 100000 };

struct named_range {
  uint64_t id;
  _Atomic uint64_t count, duration_ns;
  struct prof_range_totals written;
  struct named_range *next;
};

struct open_range {
  struct named_range *range;
  uint64_t start_ns;
  struct open_range *outer;
  uint64_t failed_pushes; // Inside it, and not yet popped.
};

static struct {
  struct lock lock;
  struct hash_table by_name;
  _Atomic(struct named_range *) all;
  _Atomic uint64_t slice_count;
} ranges;
CLEAR_IN_CHILD(ranges);

static THREAD_LOCAL struct open_range *innermost;

static void forget_open_ranges(void) {
  innermost = NULL;
}
RUN_IN_CHILD(forget_open_ranges);

static struct named_range *add_range(uint64_t key, const char *name) {
  struct named_range *range = internal_alloc(sizeof *range);
  if (!range || !hash_table_put(&ranges.by_name, key, range)) {
    internal_free(range, sizeof *range);
    return NULL;
  }
  range->id = ranges.by_name.count;
  struct prof_named_range record = {range->id, named_range_current()};
  profile_add(&(struct prof_record){PROF_NAMED_RANGE, PROF_FIELDS(record), .strings = {name}});
  ATOMIC_LIST_PUSH(&ranges.all, range, next);
  return range;
}

static struct named_range *range_named(const char *name) {
  uint64_t key = hash_text(named_range_current(), name) | 1;
  guarded_lock(&ranges.lock);
  struct named_range *range = hash_table_get(&ranges.by_name, key);
  if (!range)
    range = add_range(key, name);
  guarded_unlock(&ranges.lock);
  return range;
}

void named_range_push(const char *name) {
  fork_check();
  bool can_record = !guard_is_held() && !(innermost && innermost->failed_pushes);
  struct named_range *range = can_record ? range_named(name && *name ? name : "unnamed") : NULL;
  struct open_range *open = range ? internal_alloc(sizeof *open) : NULL;
  if (open) {
    range->count++;
    *open = (struct open_range){range, clock_ns(), .outer = innermost};
    innermost = open;
  } else if (innermost) {
    innermost->failed_pushes++;
  }
}

void named_range_pop(void) {
  fork_check();
  struct open_range *open = innermost;
  if (!open)
    return;
  if (open->failed_pushes) {
    open->failed_pushes--;
    return;
  }
  struct prof_range_slice slice = {open->range->id, .start_ns = open->start_ns,
                                   .duration_ns = clock_ns() - open->start_ns};
  open->range->duration_ns += slice.duration_ns;
  innermost = open->outer;
  internal_free(open, sizeof *open);
  if (ranges.slice_count >= MAX_SLICES || guard_is_held())
    return;
  ranges.slice_count++;
  slice.thread = syscall(SYS_gettid);
  profile_add(&(struct prof_record){PROF_RANGE_SLICE, PROF_FIELDS(slice)});
}

uint64_t named_range_current(void) {
  return innermost ? innermost->range->id : 0;
}

void named_ranges_write(void) {
  for (struct named_range *range = ranges.all; range; range = range->next) {
    struct prof_range_totals totals = {range->id, range->count, range->duration_ns};
    if (totals.count != range->written.count || totals.duration_ns != range->written.duration_ns)
      profile_add(&(struct prof_record){PROF_RANGE_TOTALS, PROF_FIELDS(totals)});
    range->written = totals;
  }
}
