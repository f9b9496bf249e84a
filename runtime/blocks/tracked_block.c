// The calls of block.h that the GPU layer makes.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "heap/live_blocks.h"
#include "stats/faults.h"

struct block *block_open(const struct site *site, enum prof_space space, uintptr_t address,
                         uint64_t bytes, unsigned traits) {
  struct stack stack;
  unwind(site, &stack);
  if (!address || !registry_lock())
    return NULL;
  struct block block = {.address = address, .bytes = bytes, .space = space, .traits = traits};
  struct entry *entry = entry_open(block, &stack, NULL);
  registry_unlock(entry);
  return (struct block *)entry;
}

bool block_close(const struct site *site, uintptr_t address) {
  if (!address || !registry_lock())
    return false;
  struct entry *entry = table_get(&registry.handles, address);
  if (!entry)
    entry = entry_at(ranges_find(registry.outermost, address, address + 1));
  bool found = entry && entry->block.address == address && entry->tally && !entry->pool_hash;
  if (found)
    entry_close(entry);
  else if (site)
    entry_report_if_closed(site, address, 0);
  registry_unlock(NULL);
  return found;
}

struct block *block_find(uintptr_t address) {
  if (!address || !registry_lock())
    return NULL;
  struct entry *found = table_get(&registry.handles, address), *inner;
  for (struct range *set = found ? NULL : registry.outermost;
       (inner = entry_at(ranges_find(set, address, address + 1))); set = inner->children)
    found = inner->tally ? inner : NULL;
  if (found)
    found->references++;
  registry_unlock(NULL);
  return (struct block *)found;
}

void block_retain(struct block *block) {
  if (!block)
    return;
  guarded_lock(&registry.ledger.lock);
  ((struct entry *)block)->references++;
  guarded_unlock(&registry.ledger.lock);
}

static void add(struct block *block, uint64_t accesses, const struct transfers *more) {
  guarded_lock(&registry.ledger.lock);
  for (struct entry *entry = (struct entry *)block; entry && entry->tally;
       entry = parent_of(entry)) {
    struct transfers *sum = entry->tally->context->transfers;
    entry->device_accesses += accesses;
    sum->device.reads += more->device.reads;
    sum->device.writes += more->device.writes;
    sum->device.bytes_read += more->device.bytes_read;
    sum->device.bytes_written += more->device.bytes_written;
    sum->copied_in += more->copied_in;
    sum->copied_out += more->copied_out;
  }
  guarded_unlock(&registry.ledger.lock);
}

void block_add_device(struct block *block, uint64_t accesses, const struct prof_traffic *traffic) {
  add(block, accesses, &(struct transfers){.device = *traffic});
}

void block_add_copy(struct block *block, uint64_t bytes_in, uint64_t bytes_out) {
  add(block, 0, &(struct transfers){.copied_in = bytes_in, .copied_out = bytes_out});
}

void block_flag(struct block *block, enum prof_totals_flags flags) {
  for (struct entry *entry = (struct entry *)block; entry && entry->tally; entry = parent_of(entry))
    entry->tally->context->flags |= flags;
}

void block_note_host_copy(uintptr_t address) {
  struct live_block block;
  if (heap_find(address, &block) && block.context)
    block.context->flags |= PROF_HOST_COPIED;
}

void block_device_fault(struct block *block, enum prof_fault_kind kind, const char *place,
                        int64_t offset, uint64_t access_bytes, uint64_t count) {
  if (!block)
    return;
  struct prof_fault fault = {.kind = kind,
                             .count = count,
                             .offset = offset,
                             .access_bytes = access_bytes,
                             .block_bytes = block->bytes};
  fault_record(((struct entry *)block)->tally->context, fault, NULL, place);
}
