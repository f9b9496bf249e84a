// Follows one buffer from use to use: its gaps, its wasted writes, and its trips to the host.
#include "gpu/buffers/buffer_usage.h"

#include "base/base.h"

static uint64_t length_of(struct range range) {
  return range.end - range.start;
}

// Two threads' launches may reach the history in another order than they were numbered.
static uint64_t launches_between(struct point from, struct point to) {
  return to.launches - min_u64(from.launches, to.launches);
}

static void follow_contents(struct life *life, const struct use *use) {
  struct range *unread = &life->unread;
  if (use->read.start < unread->end && unread->start < use->read.end)
    *unread = (struct range){0};
  if (length_of(*unread) && use->written.start <= unread->start &&
      unread->end <= use->written.end) {
    life->dead_writes++;
    life->dead_sets += life->unread_is_set;
    life->dead_bytes += length_of(*unread);
    *unread = (struct range){0};
  }
  if (use->kind != USE_KERNEL && length_of(use->written) >= length_of(*unread)) {
    *unread = use->written;
    life->unread_is_set = use->kind == USE_SET;
  }
}

void life_add_use(struct life *life, const struct use *use, struct point now) {
  if (use->kind == USE_HOST) {
    life->host_has_it = true;
    return;
  }
  follow_contents(life, use);
  if (!life->first_use.step) {
    life->first_use = now;
  } else if (launches_between(life->last_use, now) > life->idle_launches) {
    life->idle_launches = launches_between(life->last_use, now);
    life->idle_from = life->last_use.step;
    life->idle_to = now.step;
  }
  life->last_use = now;
  if (use->kind == USE_KERNEL) {
    life->last_use.launches++;
    life->handovers += life->kernel_has_used && life->host_has_it;
    life->kernel_has_used = true;
    life->host_has_it = false;
  }
}

struct prof_usage life_usage(const struct life *life, struct point end, bool was_freed) {
  bool is_used = life->first_use.step;
  return (struct prof_usage){
      .flags = life->flags,
      .blocks = 1,
      .used_blocks = is_used,
      .dead_writes = life->dead_writes,
      .dead_bytes = life->dead_bytes,
      .dead_sets = life->dead_sets,
      .handovers = life->handovers,
      .opened_at = life->opened.step,
      .first_use_at = is_used ? life->first_use.step : PROF_NEVER,
      .first_use_launches = is_used ? life->first_use.launches : PROF_NEVER,
      .life_launches = launches_between(life->opened, end),
      .lead_launches = is_used ? launches_between(life->opened, life->first_use) : PROF_NEVER,
      .tail_launches = is_used ? launches_between(life->last_use, end) : PROF_NEVER,
      .idle_launches = life->idle_launches,
      .idle_to = life->idle_to,
      .idle_from = life->idle_from,
      .last_use_at = life->last_use.step,
      .last_use_launches = life->last_use.launches,
      .closed_at = was_freed ? end.step : PROF_NEVER,
  };
}
