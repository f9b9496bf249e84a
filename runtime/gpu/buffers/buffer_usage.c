// Follows one buffer from use to use: its gaps, its wasted writes, and its trips to the host.
#include "gpu/buffers/buffer_usage.h"

#include "base/compiler.h"

static uint64_t length_of(struct byte_range range) {
  return range.end - range.start;
}

// Two threads' launches may reach the use log in another order than they were numbered.
static uint64_t launches_between(struct event_position from, struct event_position to) {
  return to.launches - min_u64(from.launches, to.launches);
}

static void follow_contents(struct buffer_usage *usage, const struct use *use) {
  struct byte_range *unread = &usage->unread;
  if (use->read.start < unread->end && unread->start < use->read.end)
    *unread = (struct byte_range){0};
  if (length_of(*unread) && use->written.start <= unread->start &&
      unread->end <= use->written.end) {
    usage->dead_writes++;
    usage->dead_sets += usage->unread_is_set;
    usage->dead_bytes += length_of(*unread);
    *unread = (struct byte_range){0};
  }
  if (use->kind != USE_KERNEL && length_of(use->written) >= length_of(*unread)) {
    *unread = use->written;
    usage->unread_is_set = use->kind == USE_SET;
  }
}

struct site_bytes buffer_usage_overwritten(const struct buffer_usage *usage, const struct use *use,
                                           struct byte_range whole) {
  bool overwrites = !length_of(use->read) && length_of(use->written) == length_of(whole);
  return overwrites ? usage->unread_output : (struct site_bytes){0};
}

void buffer_usage_add(struct buffer_usage *usage, const struct use *use,
                      struct event_position now) {
  if (use->kind == USE_HOST) {
    usage->host_has_it = true;
    return;
  }
  follow_contents(usage, use);
  usage->unread_output = use->output;
  usage->may_be_written |= use->may_write;
  if (!use->stream || (usage->stream && usage->stream != use->stream))
    usage->flags |= PROF_USE_SEVERAL_STREAMS;
  usage->stream = use->stream;
  if (!usage->first_use.number) {
    usage->first_use = now;
  } else if (launches_between(usage->last_use, now) > usage->idle_launches) {
    usage->idle_launches = launches_between(usage->last_use, now);
    usage->idle_from = usage->last_use.number;
    usage->idle_to = now.number;
  }
  usage->last_use = now;
  if (use->kind == USE_KERNEL) {
    usage->last_use.launches++;
    usage->handovers += usage->kernel_has_used && usage->host_has_it;
    usage->kernel_has_used = true;
    usage->host_has_it = false;
  }
}

struct prof_usage buffer_usage_record(const struct buffer_usage *usage, struct event_position end,
                                      bool was_freed) {
  bool is_used = usage->first_use.number;
  return (struct prof_usage){
      .flags = usage->flags,
      .blocks = 1,
      .used_blocks = is_used,
      .dead_writes = usage->dead_writes,
      .dead_bytes = usage->dead_bytes,
      .dead_sets = usage->dead_sets,
      .handovers = usage->handovers,
      .opened_at = usage->opened.number,
      .first_use_at = is_used ? usage->first_use.number : PROF_NEVER,
      .first_use_launches = is_used ? usage->first_use.launches : PROF_NEVER,
      .life_launches = launches_between(usage->opened, end),
      .lead_launches = is_used ? launches_between(usage->opened, usage->first_use) : PROF_NEVER,
      .tail_launches = is_used ? launches_between(usage->last_use, end) : PROF_NEVER,
      .idle_launches = usage->idle_launches,
      .idle_to = usage->idle_to,
      .idle_from = usage->idle_from,
      .last_use_at = usage->last_use.number,
      .last_use_launches = usage->last_use.launches,
      .closed_at = was_freed ? end.number : PROF_NEVER,
  };
}
