// Gives each distinct stack a context, and writes it to the profile once.
#include "stats/context.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "base/reentrancy.h"
#include "options/options.h"
#include "profile/record_queue.h"
#include "stacks/modules.h"

#include <errno.h>
#include <string.h>

static struct {
  struct lock lock;
  // Keyed by a 64-bit hash of modules and offsets: a library that is loaded again, at any address,
  // finds its old contexts, and another library at the same address does not.
  struct hash_table by_identity;
  _Atomic(struct context *) first;
  struct context *last;
  struct prof_frame frames[MAX_FRAMES]; // Too large for a fiber's stack.
} contexts;
CLEAR_IN_CHILD(contexts);

static void keep_frames(struct context *context, size_t count) {
  context->frames = internal_alloc(count * sizeof *context->frames);
  if (!context->frames)
    return;
  memcpy(context->frames, contexts.frames, count * sizeof *context->frames);
  context->frame_count = count;
}

static void append(struct context *context) {
  if (contexts.last)
    contexts.last->next = context;
  else
    contexts.first = context;
  contexts.last = context;
}

static void publish(struct context *context, size_t frame_count, const char *pool) {
  if (options_ask_for_dumps() || !options_loaded)
    keep_frames(context, frame_count);
  struct prof_context record = {context->id, context->space,
                                context->made_by_driver ? PROF_CONTEXT_DRIVER : 0,
                                .stack_id = context->stack_id};
  profile_add(&(struct prof_record){PROF_CONTEXT, PROF_FIELDS(record),
                                    PROF_ROWS(contexts.frames, frame_count),
                                    .strings = {context->api, pool}});
  append(context);
}

static struct context *new_context(uint64_t identity) {
  struct context *context = internal_alloc(sizeof *context);
  if (!context || !hash_table_put(&contexts.by_identity, identity, context)) {
    internal_free(context, sizeof *context);
    return NULL;
  }
  context->id = contexts.by_identity.count;
  context->stack_id = identity >> 1;
  return context;
}

static struct context *add_context(uint64_t identity, const struct stack *stack,
                                   enum prof_space space, bool made_by_driver) {
  struct context *context = new_context(identity);
  if (!context)
    return NULL;
  context->space = space;
  context->made_by_driver = made_by_driver;
  context->made_by_loader = stack->depth && is_loader_address(stack->returns[0]);
  context->api = stack->api;
  return context;
}

static struct context *add_labelled(uint64_t identity, struct context *unlabelled,
                                    const char *label) {
  struct context *context = new_context(identity);
  if (!context)
    return NULL;
  context->unlabelled = unlabelled;
  context->space = unlabelled->space;
  context->made_by_driver = unlabelled->made_by_driver;
  context->made_by_loader = unlabelled->made_by_loader;
  context->api = unlabelled->api;
  context->frames = unlabelled->frames;
  context->frame_count = unlabelled->frame_count;
  struct prof_context record = {context->id, context->space,
                                context->made_by_driver ? PROF_CONTEXT_DRIVER : 0,
                                context->stack_id, unlabelled->id};
  profile_add(&(struct prof_record){PROF_CONTEXT, PROF_FIELDS(record),
                                    .strings = {context->api, "", label}});
  append(context);
  return context;
}

struct context *context_with_label(struct context *like, const char *label) {
  struct context *unlabelled = like->unlabelled ? like->unlabelled : like;
  if (!label || !*label)
    return unlabelled;
  uint64_t identity = hash_text(unlabelled->stack_id, label) | 1;
  guarded_lock(&contexts.lock);
  struct context *context = hash_table_get(&contexts.by_identity, identity);
  if (!context)
    context = add_labelled(identity, unlabelled, label);
  guarded_unlock(&contexts.lock);
  return context;
}

struct context *context_for(const struct stack *stack, enum prof_space space, const char *pool,
                            bool made_by_driver) {
  int saved_errno = errno;
  pool = pool ? pool : "";
  guarded_lock(&contexts.lock);
  uint64_t identity;
  size_t frame_count = modules_resolve(stack, contexts.frames, &identity);
  identity = hash_step(hash_text(identity, pool), 2 * space + made_by_driver) | 1;

  struct context *context = hash_table_get(&contexts.by_identity, identity);
  if (!context) {
    context = add_context(identity, stack, space, made_by_driver);
    if (context)
      publish(context, frame_count, pool);
  }
  guarded_unlock(&contexts.lock);
  if (!context)
    profile_note_out_of_memory();
  errno = saved_errno;
  return context;
}

struct context *first_context(void) {
  return contexts.first;
}

size_t context_count(void) {
  return contexts.by_identity.count;
}
