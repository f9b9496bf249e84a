// The operations on tracked blocks that the GPU layer uses.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "format/mib.h"
#include "heap/live_blocks.h"
#include "stats/faults.h"

struct block *block_open(const struct call_site *site, enum prof_space space, uintptr_t address,
                         uint64_t bytes, unsigned traits) {
  struct stack stack;
  unwind(site, &stack);
  return block_open_at(&stack, space, address, bytes, traits);
}

struct block *block_open_at(const struct stack *stack, enum prof_space space, uintptr_t address,
                            uint64_t bytes, unsigned traits) {
  if (!address || !registry_lock())
    return NULL;
  struct block block = {.address = address, .bytes = bytes, .space = space, .traits = traits};
  struct tracked_block *tracked = registry_open(block, stack, NULL);
  registry_unlock(tracked);
  return (struct block *)tracked;
}

// Records a double free if the block was there, and is no longer.
static struct tracked_block *block_to_close(const struct call_site *site, uintptr_t address) {
  struct tracked_block *tracked = registry_find(address);
  if (tracked && tracked->block.address == address && tracked->stats && !tracked->pool_hash)
    return tracked;
  if (site)
    registry_report_if_closed(site, address, 0);
  return NULL;
}

bool block_close(const struct call_site *site, uintptr_t address) {
  if (!address || !registry_lock())
    return false;
  struct tracked_block *tracked = block_to_close(site, address);
  if (tracked)
    registry_close(tracked);
  registry_unlock(NULL);
  return tracked;
}

struct block *block_close_begin(const struct call_site *site, uintptr_t address) {
  if (!address || !registry_lock())
    return NULL;
  struct tracked_block *tracked = block_to_close(site, address);
  if (tracked)
    tracked->references++;
  registry_unlock(NULL);
  return (struct block *)tracked;
}

void block_close_end(const struct call_site *site, struct block *block, bool was_freed) {
  struct tracked_block *tracked = (struct tracked_block *)block;
  if (!block || !registry_lock())
    return;
  if (tracked->is_open && was_freed)
    registry_close(tracked);
  else if (!tracked->is_open && !was_freed) // Two threads freed it at once.
    registry_report_if_closed(site, block->address, 0);
  registry_unlock(NULL);
  block_release(block);
}

struct block *block_find(uintptr_t address) {
  if (!address || !registry_lock())
    return NULL;
  struct tracked_block *found = NULL;
  for (struct tracked_block *inner = registry_find(address); inner;
       inner = tracked_block_at(inner->children, address))
    found = is_stand_in(inner) ? NULL : inner;
  if (found)
    found->references++;
  registry_unlock(NULL);
  return (struct block *)found;
}

void block_retain(struct block *block) {
  if (!block)
    return;
  guarded_lock(&registry.shard.lock.plain);
  ((struct tracked_block *)block)->references++;
  guarded_unlock(&registry.shard.lock.plain);
}

static bool has_transfers(const struct tracked_block *tracked) {
  return tracked && (tracked->stats || tracked->block.traits & BLOCK_DEVICE_VISIBLE);
}

void block_add_device(struct block *block, const struct prof_site_counts *counts) {
  guarded_lock(&registry.shard.lock.plain);
  for (struct tracked_block *tracked = (struct tracked_block *)block; has_transfers(tracked);
       tracked = parent_of(tracked)) {
    struct transfers *sum = tracked->context->extras->transfers;
    if (!(tracked->context->flags & PROF_DEVICE_VISIBLE))
      tracked->context->flags |= PROF_DEVICE_VISIBLE;
    tracked->has_traffic = true;
    tracked->device_accesses += counts->accesses;
    prof_traffic_add(&sum->device, &counts->traffic);
    prof_site_counts_add(site_rows_site(&sum->rows, counts->site), counts);
    sum->has_new_rows = true;
  }
  guarded_unlock(&registry.shard.lock.plain);
}

void block_add_device_offset(struct block *block, struct prof_offset_counts counts) {
  struct tracked_block *tracked = (struct tracked_block *)block;
  guarded_lock(&registry.shard.lock.plain);
  if (has_transfers(tracked)) {
    site_rows_add_offset(&tracked->context->extras->transfers->rows, counts);
    tracked->context->extras->transfers->has_new_rows = true;
  }
  guarded_unlock(&registry.shard.lock.plain);
}

void block_add_copy(struct block *block, uint64_t bytes_in, uint64_t bytes_out) {
  guarded_lock(&registry.shard.lock.plain);
  for (struct tracked_block *tracked = (struct tracked_block *)block; has_transfers(tracked);
       tracked = parent_of(tracked)) {
    tracked->has_traffic = true;
    tracked->context->extras->transfers->copied_in += bytes_in;
    tracked->context->extras->transfers->copied_out += bytes_out;
  }
  guarded_unlock(&registry.shard.lock.plain);
}

void blocks_write_sites(void) {
  FOR_EACH_CONTEXT (context) {
    struct transfers *transfers = context->extras->transfers;
    if (!transfers || !__atomic_load_n(&transfers->has_new_rows, __ATOMIC_RELAXED))
      continue;
    guarded_lock(&registry.shard.lock.plain);
    site_rows_write(&transfers->rows, context->id, PROF_DEVICE_SITES, PROF_DEVICE_OFFSETS);
    transfers->has_new_rows = false;
    guarded_unlock(&registry.shard.lock.plain);
  }
}

void block_flag(struct block *block, enum prof_totals_flags flags) {
  for (struct tracked_block *tracked = (struct tracked_block *)block; has_transfers(tracked);
       tracked = parent_of(tracked))
    tracked->context->flags |= flags;
}

void block_note_host_copy(uintptr_t address) {
  struct live_block block;
  if (heap_find(address, &block) && block.context)
    block.context->flags |= PROF_HOST_COPIED;
}

void block_device_fault(struct block *block, enum prof_fault_kind kind, const char *source_location,
                        int64_t offset, uint64_t access_bytes, uint64_t count) {
  if (!block)
    return;
  struct prof_fault fault = {.kind = kind,
                             .count = count,
                             .offset = offset,
                             .access_bytes = access_bytes,
                             .block_bytes = block->bytes};
  fault_record(((struct tracked_block *)block)->context, fault, NULL, source_location);
}
