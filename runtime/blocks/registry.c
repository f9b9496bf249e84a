// Opens, closes and finds the entries of the registry.
#include "blocks/registry_internal.h"

#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "stacks/driver_memory.h"
#include "stacks/modules.h"
#include "stats/faults.h"

#include <errno.h>
#include <string.h>

enum { REMEMBERED_CLOSES = 1024 };

struct registry registry;

static struct {
  struct entry *closing;
  struct closed {
    uintptr_t address;
    uint64_t bytes, pool_hash;
    struct context *context;
  } closed[REMEMBERED_CLOSES];
  size_t close_count;
} recent;

static _Atomic(const struct block_observer *) observer;

void block_observe(const struct block_observer *new_observer) {
  observer = new_observer;
}

bool registry_lock(void) {
  if (guard_is_held()) {
    WARN_ONCE("a signal handler used a pool or a GPU during an allocation; that call is missing");
    return false;
  }
  guarded_lock(&registry.ledger.lock);
  return true;
}

void registry_unlock(struct entry *opened) {
  struct entry *closing = recent.closing;
  recent.closing = NULL;
  guarded_unlock(&registry.ledger.lock);
  while (closing) {
    struct entry *next = closing->next_closing;
    if (observer && observer->closing && closing->tally)
      observer->closing(&closing->block);
    block_release(&closing->block);
    closing = next;
  }
  if (opened && observer && observer->opened)
    observer->opened(&opened->block);
}

static struct range **set_of(const struct entry *entry) {
  return entry->block.parent ? &parent_of(entry)->children : &registry.outermost;
}

// A block that lies in another of its space adds nothing to that space.
static uint64_t space_bytes(const struct entry *entry) {
  const struct block *parent = entry->block.parent;
  return parent && parent->space == entry->block.space ? 0 : entry->block.bytes;
}

static bool counts_host(const struct entry *entry) {
  return entry->tally && entry->block.bytes && entry->block.traits & BLOCK_HOST_VISIBLE;
}

static uint64_t host_accesses(const struct entry *entry) {
  if (!counts_host(entry) || !entry->is_open)
    return entry->shadow_count;
  if (host_measured() & PROF_HAS_HOST_DETAIL)
    return entry->detail_accesses;
  return shadow_read(entry->block.address, entry->block.bytes, entry->granule_bits) -
         entry->shadow_count;
}

uint64_t block_host_accesses(struct block *block) {
  if (!block || !registry_lock())
    return 0;
  uint64_t count = host_accesses((struct entry *)block);
  registry_unlock(NULL);
  return count;
}

static void flag_if_shared(struct entry *entry, uintptr_t start, uintptr_t end) {
  struct entry *neighbour = start < end ? entry_at(ranges_find(*set_of(entry), start, end)) : NULL;
  if (!neighbour || !counts_host(neighbour))
    return;
  entry->tally->context->flags |= PROF_NO_HOST_COUNTS;
  neighbour->tally->context->flags |= PROF_NO_HOST_COUNTS;
}

static void start_counting(struct entry *entry) {
  uintptr_t start = entry->range.start, end = entry->range.end;
  entry->granule_bits = shadow_track(start, entry->block.bytes);
  entry->shadow_count = shadow_read(start, entry->block.bytes, entry->granule_bits);
  if (!entry->granule_bits)
    entry->tally->context->flags |= PROF_NO_HOST_COUNTS;
  if (host_measured() & PROF_HAS_HOST_DETAIL)
    return;
  // A neighbour that is not page-aligned brought the finest granule with it.
  uintptr_t granule = (uintptr_t)1 << FINEST_TRACKED_BITS;
  flag_if_shared(entry, start & -granule, start);
  flag_if_shared(entry, end, round_up(end, granule));
}

static struct tally *tally_for(const struct block *block, const struct stack *stack,
                               const char *pool, uint64_t pool_hash) {
  if (!registry.is_registered)
    ledger_register(&registry.ledger);
  registry.is_registered = true;
  uint64_t key = hash_step(stack->hash + pool_hash, block->space) | 1;
  struct tally *tally = tally_find(&registry.ledger, key);
  if (!tally && (tally = tally_create(&registry.ledger, stack, key, block->space, pool, false)))
    owners_note_user_code(stack);
  if (!tally)
    return NULL;
  struct context *context = tally->context;
  if (!context->transfers)
    context->transfers = internal_alloc(sizeof *context->transfers);
  if (block->traits & BLOCK_DEVICE_VISIBLE)
    context->flags |= PROF_DEVICE_VISIBLE;
  return context->transfers ? tally : NULL;
}

static struct entry *in_the_way_of(const struct entry *entry) {
  if (entry->block.traits & BLOCK_HANDLE)
    return table_get(&registry.handles, entry->block.address);
  return entry_at(ranges_find(*set_of(entry), entry->range.start, entry->range.end));
}

static bool place(struct entry *entry) {
  for (struct entry *stale; (stale = in_the_way_of(entry));)
    entry_close(stale);
  if (entry->block.traits & BLOCK_HANDLE)
    return table_put(&registry.handles, entry->block.address, entry);
  if (counts_host(entry))
    start_counting(entry);
  ranges_insert(set_of(entry), &entry->range);
  return true;
}

struct entry *entry_open(struct block block, const struct stack *stack, const char *pool) {
  int saved_errno = errno;
  struct entry *entry = internal_alloc(sizeof *entry);
  if (!entry)
    return NULL;
  *entry = (struct entry){
      .block = block,
      .range = {.start = block.address, .end = block.address + max_u64(block.bytes, 1)},
      .pool_hash = pool ? hash_text(0, pool) | 1 : 0,
      .born = moment_now(),
      .references = 1,
      .is_open = true};
  if ((stack && !(entry->tally = tally_for(&block, stack, pool, entry->pool_hash))) ||
      !place(entry)) {
    internal_free(entry, sizeof *entry);
    return NULL;
  }
  past_prepare();
  entry->block.serial = ++registry.last_serial;
  entry->block.opened_ns = clock_ns();
  if ((entry->older = registry.newest))
    entry->older->newer = entry;
  registry.newest = entry;
  if (block.parent)
    parent_of(entry)->references++;
  if (entry->tally) {
    entry->block.context_id = entry->tally->context->id;
    tally_alloc(&registry.ledger, entry->tally, block.space, block.bytes, space_bytes(entry));
  }
  errno = saved_errno;
  return entry;
}

void entry_close(struct entry *entry) {
  while (entry->children)
    entry_close(entry_at(entry->children));
  past_prepare();
  past_note_close(entry);
  if (entry->block.traits & BLOCK_HANDLE)
    table_remove(&registry.handles, entry->block.address);
  else
    ranges_remove(set_of(entry), &entry->range);
  entry->shadow_count = host_accesses(entry);
  entry->is_open = false;
  entry->died = moment_now();
  if (entry->tally) {
    tally_free(&registry.ledger, entry->tally, entry->block.space, entry->block.bytes,
               space_bytes(entry));
    recent.closed[recent.close_count++ % REMEMBERED_CLOSES] = (struct closed){
        entry->block.address, entry->block.bytes, entry->pool_hash, entry->tally->context};
  }
  entry->next_closing = recent.closing;
  recent.closing = entry;
}

bool entry_report_if_closed(const struct site *site, uintptr_t address, uint64_t pool_hash) {
  for (size_t age = 1; age <= min_u64(recent.close_count, REMEMBERED_CLOSES); age++) {
    const struct closed *closed = &recent.closed[(recent.close_count - age) % REMEMBERED_CLOSES];
    if (closed->address != address || closed->pool_hash != pool_hash)
      continue;
    struct stack stack;
    unwind(site, &stack);
    fault_record(
        closed->context,
        (struct prof_fault){.kind = PROF_DOUBLE_FREE, .count = 1, .block_bytes = closed->bytes},
        &stack, NULL);
    return true;
  }
  return false;
}

static void retire(struct entry *entry) {
  if (entry->tally) {
    mib_add(&entry->tally->freed, entry->block.bytes, entry->shadow_count + entry->device_accesses,
            entry->born, entry->died);
    entry->tally->context->transfers->freed_device_accesses += entry->device_accesses;
  }
  *(entry->newer ? &entry->newer->older : &registry.newest) = entry->older;
  if (entry->older)
    entry->older->newer = entry->newer;
  internal_free(entry, sizeof *entry);
}

void block_release(struct block *block) {
  if (!block)
    return;
  guarded_lock(&registry.ledger.lock);
  for (struct entry *entry = (struct entry *)block; entry && --entry->references == 0;) {
    struct entry *parent = parent_of(entry);
    retire(entry);
    entry = parent;
  }
  guarded_unlock(&registry.ledger.lock);
}

static struct live_block describe(struct entry *entry) {
  return (struct live_block){.context = entry->tally->context,
                             .address = entry->block.address,
                             .bytes = entry->block.bytes,
                             .is_handle = entry->block.traits & BLOCK_HANDLE,
                             .leak_state = &entry->leak_state,
                             .born = entry->born,
                             .device_accesses = entry->device_accesses};
}

void blocks_walk(block_visitor visit, void *data, bool measure) {
  if (measure)
    blocks_stop();
  struct entry *entry = registry.newest;
  while (entry && entry->older)
    entry = entry->older;
  for (; entry; entry = entry->newer) {
    if (!entry->tally || (!measure && (!entry->is_open || entry->pool_hash)))
      continue;
    struct live_block block = describe(entry);
    block.accesses = measure ? host_accesses(entry) : 0;
    visit(&block, data);
  }
  if (measure)
    blocks_resume();
}

void blocks_stop(void) {
  lock_take(&registry.ledger.lock);
}

void blocks_resume(void) {
  lock_drop(&registry.ledger.lock);
}

bool blocks_find_stopped(uintptr_t address, struct live_block *block) {
  struct entry *entry = table_get(&registry.handles, address);
  if (!entry)
    entry = entry_at(ranges_find(registry.outermost, address, address + 1));
  if (!entry || !entry->tally || entry->pool_hash)
    return false;
  *block = describe(entry);
  return true;
}

static void count_in(struct range *set, uintptr_t start, uintptr_t end, access_counter count,
                     const void *data) {
  for (struct entry *entry; start < end && (entry = entry_at(ranges_find(set, start, end)));
       start = entry->range.end) {
    count_in(entry->range.left, start, entry->range.start, count, data);
    count_in(entry->children, start, end, count, data);
    if (counts_host(entry)) {
      struct live_block block = describe(entry);
      entry->detail_accesses += count(&block, data);
    }
  }
}

void blocks_count_accesses(uintptr_t start, uintptr_t end, access_counter count, const void *data) {
  if (guard_is_held())
    return;
  guarded_lock(&registry.ledger.lock);
  count_in(registry.outermost, start, end, count, data);
  guarded_unlock(&registry.ledger.lock);
}

void blocks_after_fork(void) {
  memset(&registry, 0, sizeof registry);
  recent.closing = NULL;
  recent.close_count = 0;
  past_after_fork();
}
