// Replays what happened to buffers in the order of the program's calls, and sums it by context.
#include "gpu/buffers/use_log.h"

#include "gpu/buffers/opaque_libraries.h"
#include "gpu/common/dispatch.h"
#include "profile/profile.h"

#include <string.h>

// Steps pile up behind a kernel that does not end. Past this many, order is given up.
enum { MAX_WAITING_STEPS = 1 << 16 };

enum step_kind { STEP_OPEN, STEP_CLOSE, STEP_USE, STEP_LAUNCH };

struct step {
  struct step *next;
  enum step_kind kind;
  bool is_running, is_overtaken; // Of a launch.
  uint64_t launches_before;
  struct use use;
  struct array launch_uses;
};

// Of one context.
struct usage {
  struct usage *next;
  struct prof_usage closed, sum;
  uint64_t live_bytes, held_bytes, written_hash;
  struct prof_device_detail *detail;
  bool has_new_detail;
};

static struct {
  struct step *first, *last;
  size_t waiting;
  uint64_t steps;
  struct buffer *live;
  struct table usages_by_context;
  struct usage *usages;
  uint64_t flags; // prof_usage_flags that hold for all buffers from now on.
} history;

static struct usage *usage_for(uint64_t context) {
  struct usage *usage = table_get(&history.usages_by_context, context);
  if (usage || !(usage = internal_alloc(sizeof *usage)))
    return usage;
  usage->closed.context = context;
  usage->next = history.usages;
  table_put(&history.usages_by_context, context, usage);
  return history.usages = usage;
}

static void add_life(struct prof_usage *sum, struct buffer *buffer, struct point end, bool freed) {
  if (libraries_launch_unseen)
    buffer_mark_unmeasured(buffer);
  struct prof_usage one = life_usage(&buffer->life, end, freed);
  one.devices = UINT64_C(1) << buffer->device % 64;
  one.flags |= history.flags | (buffer->is_unmeasured ? PROF_USE_UNSEEN : 0) |
               (libraries_send_unseen ? PROF_USE_BESIDE_MPI : 0);
  prof_usage_merge(sum, &one);
}

static void replay_open(struct buffer *buffer, struct point now) {
  struct usage *usage = buffer->life.usage;
  usage->live_bytes += buffer->block->bytes;
  usage->held_bytes = max_u64(usage->held_bytes, usage->live_bytes);
  buffer->life.opened = now;
  buffer->life.next = history.live;
  if (history.live)
    history.live->life.previous = buffer;
  history.live = buffer;
}

static void replay_close(struct buffer *buffer, struct point now) {
  struct life *life = &buffer->life;
  life->usage->live_bytes -= buffer->block->bytes;
  add_life(&life->usage->closed, buffer, now, true);
  *(life->previous ? &life->previous->life.next : &history.live) = life->next;
  if (life->next)
    life->next->life.previous = life->previous;
}

static void replay(const struct step *step) {
  struct point now = {++history.steps, step->launches_before};
  if (step->kind == STEP_OPEN)
    replay_open(step->use.buffer, now);
  else if (step->kind == STEP_CLOSE)
    replay_close(step->use.buffer, now);
  else if (step->kind == STEP_USE)
    life_add_use(&step->use.buffer->life, &step->use, now);
  const struct use *uses = step->launch_uses.items;
  for (size_t i = 0; i < step->launch_uses.count; i++)
    life_add_use(&uses[i].buffer->life, &uses[i], now);
}

static void free_step(struct step *step) {
  buffer_release(step->use.buffer);
  for (size_t i = 0; i < step->launch_uses.count; i++)
    buffer_release(((struct use *)step->launch_uses.items)[i].buffer);
  array_release(&step->launch_uses);
  internal_free(step, sizeof *step);
}

// Replays the steps that wait for no launch, and others too while more than `most` are waiting.
static void advance(size_t most) {
  for (struct step *step;
       (step = history.first) && (!step->is_running || history.waiting > most);) {
    history.first = step->next;
    history.waiting--;
    if (step->is_running) {
      step->is_overtaken = true;
      history.flags |= PROF_USE_UNSEEN;
      continue;
    }
    replay(step);
    free_step(step);
  }
}

static struct step *enqueue(const struct step *model) {
  struct step *step = internal_alloc(sizeof *step);
  if (!step) {
    history.flags |= PROF_USE_UNSEEN;
    advance(0);
    return NULL;
  }
  *step = *model;
  if (step->use.buffer)
    step->use.buffer->references++;
  *(history.first ? &history.last->next : &history.first) = step;
  history.last = step;
  history.waiting++;
  advance(MAX_WAITING_STEPS);
  return step;
}

static void add_step(enum step_kind kind, const struct use *use) {
  struct step step = {.kind = kind, .launches_before = dispatch_count(), .use = *use};
  if (use->buffer->life.usage && !(history.first && enqueue(&step)))
    replay(&step);
}

void history_opened(struct buffer *buffer) {
  buffer->life.usage = usage_for(buffer->block->context_id);
  add_step(STEP_OPEN, &(struct use){.buffer = buffer});
}

void history_closed(struct buffer *buffer) {
  add_step(STEP_CLOSE, &(struct use){.buffer = buffer});
}

void history_used(const struct use *use) {
  add_step(STEP_USE, use);
}

struct step *history_launched(uint64_t launches_before) {
  return enqueue(
      &(struct step){.kind = STEP_LAUNCH, .is_running = true, .launches_before = launches_before});
}

void history_launch_used(struct step *launch, const struct use *use) {
  struct use *kept = launch ? array_grow(&launch->launch_uses, sizeof *kept, 1) : NULL;
  if (!kept) {
    history.flags |= PROF_USE_UNSEEN;
    return;
  }
  *kept = *use;
  use->buffer->references++;
}

void history_launch_ended(struct step *launch) {
  if (launch && launch->is_overtaken)
    free_step(launch);
  else if (launch)
    launch->is_running = false;
  advance(MAX_WAITING_STEPS);
}

void history_add_heat(struct buffer *buffer, const uint64_t heat[PROF_HEAT_BINS]) {
  struct usage *usage = buffer->life.usage;
  if (!usage || (!usage->detail && !(usage->detail = internal_alloc(sizeof *usage->detail))))
    return;
  usage->detail->context = usage->closed.context;
  for (int bin = 0; bin < PROF_HEAT_BINS; bin++)
    usage->detail->heat[bin] += heat[bin];
  usage->has_new_detail = true;
}

static void write_usage(struct usage *usage) {
  usage->sum.held_bytes = usage->held_bytes;
  // What the running launches do is not known yet.
  usage->sum.flags |= history.first ? PROF_USE_UNSEEN : 0;
  uint64_t hash = 0;
  for (size_t i = 0; i < sizeof usage->sum / sizeof(uint64_t); i++)
    hash = hash_step(hash + i, ((const uint64_t *)&usage->sum)[i]);
  if (hash != usage->written_hash && usage->sum.blocks)
    profile_add(&(struct prof_record){PROF_USAGE, PROF_FIELDS(usage->sum)});
  usage->written_hash = hash;
  if (usage->has_new_detail)
    profile_add(&(struct prof_record){PROF_DEVICE_DETAIL, PROF_FIELDS(*usage->detail)});
  usage->has_new_detail = false;
}

void history_write(void) {
  struct point now = {history.steps, dispatch_count()};
  for (struct usage *usage = history.usages; usage; usage = usage->next)
    usage->sum = usage->closed;
  for (struct buffer *buffer = history.live; buffer; buffer = buffer->life.next)
    add_life(&buffer->life.usage->sum, buffer, now, false);
  for (struct usage *usage = history.usages; usage; usage = usage->next)
    write_usage(usage);
}

void history_after_fork(void) {
  memset(&history, 0, sizeof history);
}
