// Replays what happened to buffers in the order of the program's calls, and sums it by context.
#include "gpu/buffers/use_log.h"

#include "base/array.h"
#include "base/fork.h"
#include "base/hash_table.h"
#include "gpu/buffers/opaque_libraries.h"
#include "gpu/buffers/waits.h"
#include "gpu/common/dispatch.h"
#include "profile/record_queue.h"

// Events pile up behind a kernel that does not end. Past this many, order is given up.
enum { MAX_WAITING_EVENTS = 1 << 16 };

enum event_kind { EVENT_OPEN, EVENT_CLOSE, EVENT_USE, EVENT_LAUNCH, EVENT_WAIT };

struct buffer_event {
  struct buffer_event *next;
  enum event_kind kind;
  bool is_running;   // A launch whose counters have not come back.
  bool is_overtaken; // A running launch that later events no longer wait for.
  uint64_t launches_before;
  uint64_t key; // Of a launch's stream, or of what was waited for.
  struct use use;
  struct array launch_uses;
};

// Of one context.
struct context_usage {
  struct context_usage *next;
  struct prof_usage closed, sum;
  uint64_t live_bytes, held_bytes, written_hash;
  struct prof_device_detail *detail;
  bool has_new_detail;
};

static struct {
  struct buffer_event *first, *last;
  size_t waiting;
  uint64_t event_count;
  LIST_HEAD(, buffer) live;
  struct hash_table contexts_by_id;
  struct context_usage *contexts;
  uint64_t flags; // prof_usage_flags that hold for all buffers from now on.
} use_log;
CLEAR_IN_CHILD(use_log);

static struct context_usage *context_usage_for(uint64_t context_id) {
  struct context_usage *context = hash_table_get(&use_log.contexts_by_id, context_id);
  if (context)
    return context;
  context = internal_alloc(sizeof *context);
  if (!context)
    return NULL;
  context->closed.context = context_id;
  context->next = use_log.contexts;
  hash_table_put(&use_log.contexts_by_id, context_id, context);
  use_log.contexts = context;
  return context;
}

static uint64_t finished_at(const struct buffer *buffer) {
  const struct buffer_usage *usage = &buffer->usage;
  uint64_t step = first_wait_after(device_key(buffer->device), usage->last_use.number);
  if (usage->flags & PROF_USE_SEVERAL_STREAMS)
    return step;
  return min_u64(
      step, first_wait_after(queue_key(buffer->device, usage->stream), usage->last_use.number));
}

static void add_buffer_usage(struct prof_usage *sum, struct buffer *buffer,
                             struct event_position end, bool freed) {
  if (libraries_launch_unseen)
    buffer_mark_unmeasured(buffer);
  struct prof_usage one = buffer_usage_record(&buffer->usage, end, freed);
  one.devices = UINT64_C(1) << buffer->device % 64;
  one.stream = max_u64(buffer->usage.stream, 1);
  one.finished_at = finished_at(buffer);
  one.flags |= use_log.flags | (buffer->is_unknown[BUFFER_ACCESSES] ? PROF_USE_UNSEEN : 0) |
               (libraries_send_unseen ? PROF_USE_BESIDE_MPI : 0);
  prof_usage_merge(sum, &one);
}

static void replay_open(struct buffer *buffer, struct event_position now) {
  struct context_usage *context = buffer->usage.context;
  context->live_bytes += buffer->block->bytes;
  context->held_bytes = max_u64(context->held_bytes, context->live_bytes);
  buffer->usage.opened = now;
  LIST_INSERT_HEAD(&use_log.live, buffer, usage.live_link);
}

static void replay_close(struct buffer *buffer, struct event_position now) {
  struct buffer_usage *usage = &buffer->usage;
  usage->context->live_bytes -= buffer->block->bytes;
  add_buffer_usage(&usage->context->closed, buffer, now, true);
  LIST_REMOVE(buffer, usage.live_link);
}

// The tools also check that no use of the context went unseen.
static void judge_contents(const struct use *use) {
  struct buffer *buffer = use->buffer;
  if (buffer->block->space != PROF_DEVICE)
    return;
  if (use->read_first.bytes && !buffer->usage.may_be_written)
    block_add_device(
        buffer->block,
        &(struct prof_site_counts){use->read_first.site, .unwritten_bytes = use->read_first.bytes});
  struct site_bytes dead = buffer_usage_overwritten(
      &buffer->usage, use, (struct byte_range){buffer->range.start, buffer->range.end});
  if (dead.bytes)
    block_add_device(buffer->block,
                     &(struct prof_site_counts){dead.site, .dead_bytes = dead.bytes});
}

static void replay_use(const struct use *use, struct event_position now) {
  judge_contents(use);
  buffer_usage_add(&use->buffer->usage, use, now);
  waits_note_work(device_key(use->buffer->device));
  waits_note_work(queue_key(use->buffer->device, use->stream));
}

static void replay(const struct buffer_event *event) {
  use_log.event_count++;
  struct event_position now = {use_log.event_count, event->launches_before};
  if (event->kind == EVENT_OPEN)
    replay_open(event->use.buffer, now);
  else if (event->kind == EVENT_CLOSE)
    replay_close(event->use.buffer, now);
  else if (event->kind == EVENT_USE)
    replay_use(&event->use, now);
  else if (event->kind == EVENT_WAIT)
    waits_note_wait(event->key, now.number);
  const struct use *uses = event->launch_uses.items;
  for (size_t i = 0; i < event->launch_uses.count; i++)
    replay_use(&uses[i], now);
}

static void free_event(struct buffer_event *event) {
  buffer_release(event->use.buffer);
  for (size_t i = 0; i < event->launch_uses.count; i++)
    buffer_release(((struct use *)event->launch_uses.items)[i].buffer);
  array_release(&event->launch_uses);
  internal_free(event, sizeof *event);
}

// Replays the events that wait for no launch, and others too while more than `most` are waiting.
static void advance(size_t most) {
  while (use_log.first && (!use_log.first->is_running || use_log.waiting > most)) {
    struct buffer_event *event = use_log.first;
    use_log.first = event->next;
    use_log.waiting--;
    if (event->is_running) {
      event->is_overtaken = true;
      use_log.flags |= PROF_USE_UNSEEN;
      continue;
    }
    replay(event);
    free_event(event);
  }
}

static struct buffer_event *enqueue(const struct buffer_event *model) {
  struct buffer_event *event = internal_alloc(sizeof *event);
  if (!event) {
    use_log.flags |= PROF_USE_UNSEEN;
    advance(0);
    return NULL;
  }
  *event = *model;
  if (event->use.buffer)
    event->use.buffer->references++;
  if (use_log.first)
    use_log.last->next = event;
  else
    use_log.first = event;
  use_log.last = event;
  use_log.waiting++;
  advance(MAX_WAITING_EVENTS);
  return event;
}

static void replay_in_turn(const struct buffer_event *event) {
  bool is_waiting = use_log.first && enqueue(event);
  if (!is_waiting)
    replay(event);
}

static void add_event(enum event_kind kind, const struct use *use) {
  if (use->buffer->usage.context)
    replay_in_turn(
        &(struct buffer_event){.kind = kind, .launches_before = dispatch_count(), .use = *use});
}

void use_log_waited(uint64_t key) {
  replay_in_turn(&(struct buffer_event){.kind = EVENT_WAIT, .key = key});
}

void use_log_opened(struct buffer *buffer) {
  buffer->usage.context = context_usage_for(buffer->block->context_id);
  add_event(EVENT_OPEN, &(struct use){.buffer = buffer});
}

void use_log_relabelled(struct buffer *buffer) {
  struct context_usage *from = buffer->usage.context;
  struct context_usage *to = from ? context_usage_for(buffer->block->context_id) : NULL;
  if (!to)
    return;
  buffer->usage.context = to;
  if (!buffer->usage.opened.number) // Its allocation still waits its turn.
    return;
  from->live_bytes -= buffer->block->bytes;
  to->live_bytes += buffer->block->bytes;
  to->held_bytes = max_u64(to->held_bytes, to->live_bytes);
}

void use_log_closed(struct buffer *buffer) {
  add_event(EVENT_CLOSE, &(struct use){.buffer = buffer});
}

void use_log_used(const struct use *use) {
  add_event(EVENT_USE, use);
}

struct buffer_event *use_log_launched(uint64_t launches_before, uint64_t stream) {
  return enqueue(&(struct buffer_event){
      .kind = EVENT_LAUNCH, .is_running = true, .launches_before = launches_before, .key = stream});
}

void use_log_launch_used(struct buffer_event *launch, const struct use *use) {
  struct use *kept = launch ? array_grow(&launch->launch_uses, sizeof *kept, 1) : NULL;
  if (!kept) {
    use_log.flags |= PROF_USE_UNSEEN;
    return;
  }
  *kept = *use;
  kept->stream = launch->key;
  use->buffer->references++;
}

void use_log_launch_ended(struct buffer_event *launch) {
  if (launch && launch->is_overtaken)
    free_event(launch);
  else if (launch)
    launch->is_running = false;
  advance(MAX_WAITING_EVENTS);
}

void use_log_add_heat(struct buffer *buffer, const uint64_t heat[PROF_HEAT_BINS]) {
  struct context_usage *context = buffer->usage.context;
  if (context && !context->detail)
    context->detail = internal_alloc(sizeof *context->detail);
  if (!context || !context->detail)
    return;
  context->detail->context = context->closed.context;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++)
    context->detail->heat[bin] += heat[bin];
  context->has_new_detail = true;
}

static void write_usage(struct context_usage *context) {
  context->sum.held_bytes = context->held_bytes;
  // What the running launches do is not known yet.
  context->sum.flags |= use_log.first ? PROF_USE_UNSEEN : 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < sizeof context->sum / sizeof(uint64_t); i++)
    hash = hash_step(hash + i, ((const uint64_t *)&context->sum)[i]);
  if (hash != context->written_hash && context->sum.blocks)
    profile_add(&(struct prof_record){PROF_USAGE, PROF_FIELDS(context->sum)});
  context->written_hash = hash;
  if (context->has_new_detail)
    profile_add(&(struct prof_record){PROF_DEVICE_DETAIL, PROF_FIELDS(*context->detail)});
  context->has_new_detail = false;
}

void use_log_write(void) {
  struct event_position now = {use_log.event_count, dispatch_count()};
  for (struct context_usage *context = use_log.contexts; context; context = context->next)
    context->sum = context->closed;
  struct buffer *buffer;
  LIST_FOREACH (buffer, &use_log.live, usage.live_link)
    add_buffer_usage(&buffer->usage.context->sum, buffer, now, false);
  for (struct context_usage *context = use_log.contexts; context; context = context->next)
    write_usage(context);
}
