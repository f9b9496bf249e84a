// Gives each distinct stack a context, and writes it to the profile once.
#include "stats/context.h"

#include "base/fork.h"
#include "base/hash.h"
#include "base/internal_alloc.h"
#include "base/reentrancy.h"
#include "options/options.h"
#include "profile/context_record.h"
#include "profile/record_queue.h"
#include "stacks/modules.h"
#include "stats/keyed_set.h"

#include <errno.h>
#include <string.h>

enum { SLAB_CONTEXTS = (128 << 10) / sizeof(struct context), MAX_SLABS = 1 << 17 };

const struct context_extras no_extras;

static struct {
  struct lock lock;
  // A stack's id is a hash of modules and offsets: a library that is loaded again, at any address,
  // finds its old contexts, and another library at the same address does not.
  struct keyed_set by_stack_id;
  atomic_size_t count;
  struct prof_frame frames[MAX_FRAMES]; // Too large for a fiber's stack.
} contexts;
CLEAR_IN_CHILD(contexts);

static struct context *slabs[MAX_SLABS];

struct context *context_by_id(uint64_t id) {
  uint64_t index = id - 1;
  return index < contexts.count ? &slabs[index / SLAB_CONTEXTS][index % SLAB_CONTEXTS] : NULL;
}

size_t context_count(void) {
  return contexts.count;
}

struct context_extras *context_extras(struct context *context) {
  const struct context_extras *extras = context->extras;
  if (extras != &no_extras)
    return (struct context_extras *)extras;
  struct context_extras *made = internal_alloc(sizeof *made);
  if (!made || atomic_compare_exchange_strong(&context->extras, &extras, made))
    return made;
  internal_free(made, sizeof *made);
  return (struct context_extras *)extras;
}

struct transfers *context_transfers(struct context *context) {
  struct context_extras *extras = context_extras(context);
  if (extras && !extras->transfers)
    extras->transfers = internal_alloc(sizeof *extras->transfers);
  return extras ? extras->transfers : NULL;
}

// Others see the context only once the count includes it.
static struct context *add_context(const struct context *model) {
  size_t index = contexts.count, slab = index / SLAB_CONTEXTS;
  if (slab == MAX_SLABS)
    return NULL;
  if (index % SLAB_CONTEXTS == 0)
    slabs[slab] = internal_alloc(SLAB_CONTEXTS * sizeof *model);
  if (!slabs[slab])
    return NULL;
  struct context *context = &slabs[slab][index % SLAB_CONTEXTS];
  *context = *model;
  context->id = index + 1;
  return keyed_set_add(&contexts.by_stack_id, &context->stack_id) ? context : NULL;
}

static struct prof_context record_of(const struct context *context) {
  const struct context *unlabelled = context->extras->unlabelled;
  return (struct prof_context){context->id, context->space,
                               context->made_by_driver ? PROF_CONTEXT_DRIVER : 0, context->stack_id,
                               unlabelled ? unlabelled->id : 0};
}

static void keep_frames(struct context *context, size_t count) {
  struct context_extras *extras = context_extras(context);
  if (extras)
    extras->frames = internal_alloc(count * sizeof *extras->frames);
  if (!extras || !extras->frames)
    return;
  memcpy(extras->frames, contexts.frames, count * sizeof *extras->frames);
  extras->frame_count = count;
}

static struct context *add_labelled(uint64_t stack_id, struct context *unlabelled,
                                    const char *label) {
  struct context_extras *extras = internal_alloc(sizeof *extras);
  if (!extras)
    return NULL;
  extras->unlabelled = unlabelled;
  extras->frames = unlabelled->extras->frames;
  extras->frame_count = unlabelled->extras->frame_count;
  struct context *context = add_context(&(struct context){
      stack_id, .extras = extras, .api = unlabelled->api, .space = unlabelled->space,
      .made_by_driver = unlabelled->made_by_driver, .made_by_loader = unlabelled->made_by_loader});
  if (!context) {
    internal_free(extras, sizeof *extras);
    return NULL;
  }
  struct prof_context record = record_of(context);
  profile_add(&(struct prof_record){PROF_CONTEXT, PROF_FIELDS(record),
                                    .strings = {context->api, "", label}});
  contexts.count = context->id;
  return context;
}

struct context *context_with_label(struct context *like, const char *label) {
  struct context *unlabelled = like->extras->unlabelled ? like->extras->unlabelled : like;
  if (!label || !*label)
    return unlabelled;
  uint64_t stack_id = hash_text(unlabelled->stack_id, label) >> 1;
  guarded_lock(&contexts.lock);
  struct context *context = keyed_set_get(&contexts.by_stack_id, stack_id);
  if (!context)
    context = add_labelled(stack_id, unlabelled, label);
  guarded_unlock(&contexts.lock);
  return context;
}

static void publish(struct context *context, size_t frame_count, const char *pool) {
  if (options_ask_for_dumps() || !options_loaded)
    keep_frames(context, frame_count);
  context_record_write(record_of(context), contexts.frames, frame_count, context->api, pool);
  contexts.count = context->id;
}

struct context *context_for(const struct stack *stack, enum prof_space space, const char *pool,
                            bool made_by_driver) {
  int saved_errno = errno;
  pool = pool ? pool : "";
  guarded_lock(&contexts.lock);
  uint64_t identity;
  size_t frame_count = modules_resolve(stack, contexts.frames, &identity);
  uint64_t stack_id = hash_step(hash_text(identity, pool), 2 * space + made_by_driver) >> 1;

  struct context *context = keyed_set_get(&contexts.by_stack_id, stack_id);
  if (!context) {
    bool made_by_loader = stack->depth && is_loader_address(stack->returns[0]);
    context = add_context(&(struct context){stack_id, .extras = &no_extras, .api = stack->api,
                                            .space = space, .made_by_driver = made_by_driver,
                                            .made_by_loader = made_by_loader});
    if (context)
      publish(context, frame_count, pool);
  }
  guarded_unlock(&contexts.lock);
  if (!context)
    profile_note_out_of_memory();
  errno = saved_errno;
  return context;
}
