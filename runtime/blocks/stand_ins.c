// Heap blocks are not in the registry. One that a pool carves up, or that a kernel is given, gets
// a stand-in there.
#include "blocks/registry_internal.h"

#include "base/fork.h"
#include "heap/access_counters.h"
#include "heap/live_blocks.h"

struct tracked_block *stand_in_for(uintptr_t address) {
  struct tracked_block *tracked = tracked_block_at(registry.outermost, address);
  if (tracked)
    return is_stand_in(tracked) ? tracked : NULL;
  struct live_block in_heap;
  if (!heap_find(address, &in_heap) || !in_heap.context ||
      tracked_block_in(registry.outermost, in_heap.address, in_heap.address + in_heap.bytes))
    return NULL;
  struct block stand_in = {.address = in_heap.address,
                           .bytes = in_heap.bytes,
                           .space = PROF_HOST,
                           .traits = BLOCK_HOST_VISIBLE,
                           .context_id = in_heap.context->id};
  tracked = registry_open(stand_in, NULL, NULL);
  if (!tracked)
    return NULL;
  tracked->context = in_heap.context;
  heap_note_sub_blocks(in_heap.address);
  return tracked;
}

static void flag_sub_blocks(struct range_node *set) {
  struct tracked_block *tracked = set ? tracked_block_at(set, set->start) : NULL;
  if (!tracked)
    return;
  tracked->context->flags |= PROF_NO_DEVICE_COUNTS;
  flag_sub_blocks(tracked->children);
  flag_sub_blocks(set->left);
  flag_sub_blocks(set->right);
}

void block_adopt_from_heap(uintptr_t address) {
  if (!registry_lock())
    return;
  struct tracked_block *tracked = stand_in_for(address);
  bool is_new = tracked && context_transfers(tracked->context) &&
                !(tracked->block.traits & BLOCK_DEVICE_VISIBLE);
  if (is_new) {
    tracked->block.traits |= BLOCK_DEVICE_VISIBLE;
    flag_sub_blocks(tracked->children); // The observer has passed those by.
  }
  registry_unlock(is_new ? tracked : NULL);
}

void stand_in_pass_on_accesses(struct tracked_block *stand_in) {
  if (!stand_in->device_accesses || !counted_chunk_at(stand_in->block.address))
    return;
  access_counters_add(stand_in->block.address, stand_in->device_accesses);
  stand_in->context->extras->transfers->freed_device_accesses += stand_in->device_accesses;
  stand_in->device_accesses = 0;
}

void blocks_count_device_accesses_in_heap(void) {
  if (!registry_lock())
    return;
  struct tracked_block *tracked;
  TAILQ_FOREACH (tracked, &registry.by_age, by_age)
    if (is_stand_in(tracked) && tracked->is_open)
      stand_in_pass_on_accesses(tracked);
  registry_unlock(NULL);
}

static uint64_t flagged_contexts;
CLEAR_IN_CHILD(flagged_contexts);

void blocks_note_unknown_heap_use(void) {
  for (uint64_t id = flagged_contexts + 1; id <= context_count(); id++) {
    struct context *context = context_by_id(id);
    if (context->space == PROF_HOST && !context->made_by_driver)
      context->flags |= PROF_NO_DEVICE_COUNTS;
    flagged_contexts = id;
  }
}
