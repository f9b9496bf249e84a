// Finds the stretches in which a large host block was not accessed.
#include "checkpoint/idle_time.h"

#include "base/internal_alloc.h"
#include "profile/record_queue.h"

enum { MIN_WATCHED_BYTES = 64 << 10, MIN_QUIET_MS = 500 };

struct idle_time {
  uint64_t accesses, since_ms; // The count, and when it was first seen.
  struct prof_activity record;
  bool was_written;
};

void idle_time_update(struct context *context, const struct prof_totals *totals) {
  if (context->space != PROF_HOST || totals->allocs != 1 || totals->mib.blocks != 1 ||
      totals->bytes_allocated < MIN_WATCHED_BYTES)
    return;
  struct idle_time *idle_time = context->extras->idle_time;
  if (!idle_time) {
    struct context_extras *extras = context_extras(context);
    idle_time = extras ? internal_alloc(sizeof *idle_time) : NULL;
    if (!idle_time)
      return;
    extras->idle_time = idle_time;
    *idle_time =
        (struct idle_time){0, totals->first_alloc_ms, .record = {context->id, .blocks = 1}};
  }

  struct prof_activity *record = &idle_time->record;
  uint64_t now_ms = totals->first_alloc_ms + totals->mib.lifetime_ms.total;
  uint64_t old_tail_ms = record->tail_ms;
  if (totals->host_accesses == idle_time->accesses) {
    record->tail_ms = now_ms - min_u64(idle_time->since_ms, now_ms);
  } else {
    if (idle_time->accesses)
      record->idle_ms = max_u64(record->idle_ms, record->tail_ms);
    else
      record->lead_ms = record->tail_ms;
    record->tail_ms = 0;
    idle_time->accesses = totals->host_accesses;
    idle_time->since_ms = now_ms;
  }
  if (record->tail_ms != old_tail_ms &&
      (idle_time->was_written || record->tail_ms >= MIN_QUIET_MS)) {
    profile_add(&(struct prof_record){PROF_ACTIVITY, PROF_FIELDS(*record)});
    idle_time->was_written = true;
  }
}
