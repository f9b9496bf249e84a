// Opens, closes and finds tracked blocks.
#include "blocks/registry_internal.h"

#include "base/fork.h"
#include "base/log.h"
#include "base/reentrancy.h"
#include "blocks/registry.h"
#include "heap/access_counters.h"
#include "heap/instrumented_modules.h"
#include "profile/record_queue.h"
#include "stacks/driver_memory.h"
#include "stats/faults.h"
#include "stats/program_clock.h"

#include <errno.h>

enum { REMEMBERED_CLOSES = 1024 };

struct registry registry;

// Closed under the lock; the observer hears of them when it is dropped.
static struct tracked_block *closing_blocks;

// A ring of the last blocks that closed, to recognise double frees.
static struct {
  struct closed_block {
    uintptr_t address;
    uint64_t bytes, pool_hash;
    struct context *context;
  } ring[REMEMBERED_CLOSES];
  size_t count;
} closes;

CLEAR_IN_CHILD(registry);
CLEAR_IN_CHILD(closing_blocks);
CLEAR_IN_CHILD(closes);

static _Atomic(const struct block_observer *) observer;

void block_observe(const struct block_observer *new_observer) {
  observer = new_observer;
}

bool registry_lock(void) {
  if (guard_is_held()) {
    WARN_ONCE("a signal handler used a pool or a GPU during an allocation; that call is missing");
    profile_note_loss();
    return false;
  }
  fork_check();
  guarded_lock(&registry.shard.lock.plain);
  return true;
}

void registry_unlock(struct tracked_block *opened) {
  struct tracked_block *closing = closing_blocks;
  closing_blocks = NULL;
  guarded_unlock(&registry.shard.lock.plain);
  while (closing) {
    struct tracked_block *next = closing->next_closing;
    if (observer && observer->closing)
      observer->closing(&closing->block);
    if (is_stand_in(closing)) {
      guarded_lock(&registry.shard.lock.plain);
      stand_in_pass_on_accesses(closing);
      guarded_unlock(&registry.shard.lock.plain);
    }
    block_release(&closing->block);
    closing = next;
  }
  if (opened && observer && observer->opened)
    observer->opened(&opened->block);
}

void registry_note_label(struct block *block) {
  if (observer && observer->labelled)
    observer->labelled(block);
}

static struct range_node **set_of(const struct tracked_block *tracked) {
  return tracked->block.parent ? &parent_of(tracked)->children : &registry.outermost;
}

// A block that lies in another of its space adds nothing to that space. Shared memory has no peak,
// since it is held only while a group runs.
static uint64_t space_bytes(const struct tracked_block *tracked) {
  const struct block *block = &tracked->block;
  bool is_inside = block->parent && block->parent->space == block->space;
  return is_inside || block->space == PROF_SHARED ? 0 : block->bytes;
}

static bool counts_host(const struct tracked_block *tracked) {
  return tracked->stats && tracked->block.bytes && tracked->block.traits & BLOCK_HOST_VISIBLE;
}

static uint64_t read_counters(const struct tracked_block *tracked) {
  return access_counters_read(tracked->block.address, tracked->block.bytes, tracked->granule_bits);
}

static uint64_t host_accesses(const struct tracked_block *tracked) {
  if (!counts_host(tracked) || !tracked->is_open)
    return tracked->host_accesses;
  if (host_measured() & PROF_HAS_HOST_DETAIL)
    return tracked->detail_accesses;
  return read_counters(tracked) - tracked->counters_at_open;
}

uint64_t block_host_accesses(struct block *block) {
  if (!block || !registry_lock())
    return 0;
  uint64_t count = host_accesses((struct tracked_block *)block);
  registry_unlock(NULL);
  return count;
}

// Two blocks that share a counter cannot be told apart, so neither has host counts.
static void flag_if_shared(struct tracked_block *tracked, uintptr_t start, uintptr_t end) {
  struct tracked_block *neighbour = tracked_block_in(*set_of(tracked), start, end);
  if (!neighbour || !counts_host(neighbour))
    return;
  tracked->stats->context->flags |= PROF_NO_HOST_COUNTS;
  neighbour->stats->context->flags |= PROF_NO_HOST_COUNTS;
}

static void start_counting(struct tracked_block *tracked) {
  uintptr_t start = tracked->range.start, end = tracked->range.end;
  tracked->granule_bits = access_counters_track(start, tracked->block.bytes);
  tracked->counters_at_open = read_counters(tracked);
  if (!tracked->granule_bits)
    tracked->stats->context->flags |= PROF_NO_HOST_COUNTS;
  if (host_measured() & PROF_HAS_HOST_DETAIL)
    return;
  // A neighbour that is not page-aligned has made the counters as fine as they get, so only a
  // counter of that size can be shared.
  uintptr_t granule = (uintptr_t)1 << FINEST_TRACKED_BITS;
  flag_if_shared(tracked, round_down(start, granule), start);
  flag_if_shared(tracked, end, round_up(end, granule));
}

static struct context_stats *stats_for(const struct block *block, const struct stack *stack,
                                       const char *pool, uint64_t pool_hash) {
  uint64_t key = hash_step(stack->hash + pool_hash, block->space) | 1;
  struct context_stats *stats = stats_find(&registry.shard, key);
  if (!stats) {
    stats = stats_create(&registry.shard, stack, key, block->space, pool, false);
    driver_memory_note_user_code(stack);
  }
  if (!stats)
    return NULL;
  struct context *context = stats->context;
  if (block->traits & BLOCK_DEVICE_VISIBLE)
    context->flags |= PROF_DEVICE_VISIBLE;
  return context_transfers(context) && stats_extras(stats) ? stats : NULL;
}

static struct tracked_block *overlapping_block(const struct tracked_block *tracked) {
  if (tracked->block.traits & BLOCK_HANDLE)
    return hash_table_get(&registry.handles, tracked->block.address);
  return tracked_block_in(*set_of(tracked), tracked->range.start, tracked->range.end);
}

static bool insert(struct tracked_block *tracked) {
  for (struct tracked_block *stale = overlapping_block(tracked); stale;
       stale = overlapping_block(tracked))
    registry_close(stale);
  if (tracked->block.traits & BLOCK_HANDLE)
    return hash_table_put(&registry.handles, tracked->block.address, tracked);
  if (counts_host(tracked))
    start_counting(tracked);
  range_set_insert(set_of(tracked), &tracked->range);
  return true;
}

void registry_start(void) {
  if (registry.is_started)
    return;
  shard_register(&registry.shard);
  TAILQ_INIT(&registry.by_age);
  registry.is_started = true;
}

struct tracked_block *registry_find(uintptr_t address) {
  struct tracked_block *by_handle = hash_table_get(&registry.handles, address);
  return by_handle ? by_handle : tracked_block_at(registry.outermost, address);
}

struct tracked_block *registry_open(struct block block, const struct stack *stack,
                                    const char *pool) {
  int saved_errno = errno;
  registry_start();
  struct tracked_block *tracked = internal_alloc(sizeof *tracked);
  if (!tracked) {
    profile_note_out_of_memory();
    return NULL;
  }
  *tracked = (struct tracked_block){
      .block = block,
      .range = {.start = block.address, .end = block.address + max_u64(block.bytes, 1)},
      .pool_hash = pool_hash_of(pool),
      .born = time_and_cpu_now(),
      .references = 1,
      .leak_state = reentrancy.new_leak_state,
      .is_open = true};
  if (stack)
    tracked->stats = stats_for(&block, stack, pool, tracked->pool_hash);
  if ((stack && !tracked->stats) || !insert(tracked)) {
    profile_note_out_of_memory();
    internal_free(tracked, sizeof *tracked);
    return NULL;
  }
  live_sets_sync_peaks();
  registry.last_serial++;
  tracked->block.serial = registry.last_serial;
  tracked->block.opened_ns = clock_ns();
  TAILQ_INSERT_TAIL(&registry.by_age, tracked, by_age);
  if (block.parent)
    parent_of(tracked)->references++;
  if (tracked->stats) {
    tracked->context = tracked->stats->context;
    tracked->block.context_id = tracked->context->id;
    stats_add_alloc(&registry.shard, tracked->stats, block.space, block.bytes,
                    space_bytes(tracked));
    program_clock_note_allocation(&registry.shard);
  }
  errno = saved_errno;
  return tracked;
}

void registry_close(struct tracked_block *tracked) {
  while (tracked->children)
    registry_close(tracked_block_at(tracked->children, tracked->children->start));
  live_sets_sync_peaks();
  live_sets_note_close(tracked);
  if (tracked->block.traits & BLOCK_HANDLE)
    hash_table_remove(&registry.handles, tracked->block.address);
  else
    range_set_remove(set_of(tracked), &tracked->range);
  tracked->host_accesses = host_accesses(tracked);
  tracked->is_open = false;
  tracked->died = time_and_cpu_now();
  if (tracked->stats) {
    stats_subtract_live(&registry.shard, tracked->stats, tracked->block.space, tracked->block.bytes,
                        space_bytes(tracked));
    stats_count_free(tracked->stats, 1, tracked->block.bytes);
    closes.ring[closes.count++ % REMEMBERED_CLOSES] = (struct closed_block){
        tracked->block.address, tracked->block.bytes, tracked->pool_hash, tracked->stats->context};
  }
  tracked->next_closing = closing_blocks;
  closing_blocks = tracked;
}

bool registry_report_if_closed(const struct call_site *site, uintptr_t address,
                               uint64_t pool_hash) {
  for (size_t age = 1; age <= min_u64(closes.count, REMEMBERED_CLOSES); age++) {
    const struct closed_block *closed = &closes.ring[(closes.count - age) % REMEMBERED_CLOSES];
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

// Adds a block that has no reference left to its MIB, and frees it.
static void retire(struct tracked_block *tracked) {
  if (tracked->stats) {
    stats_add_to_mib(tracked->stats,
                     &(struct ended_block){tracked->block.bytes,
                                           tracked->host_accesses + tracked->device_accesses,
                                           tracked->born, tracked->died});
    tracked->stats->context->extras->transfers->freed_device_accesses += tracked->device_accesses;
  }
  TAILQ_REMOVE(&registry.by_age, tracked, by_age);
  internal_free(tracked, sizeof *tracked);
}

void block_release(struct block *block) {
  if (!block)
    return;
  guarded_lock(&registry.shard.lock.plain);
  struct tracked_block *tracked = (struct tracked_block *)block;
  while (tracked) {
    tracked->references--;
    if (tracked->references)
      break;
    struct tracked_block *parent = parent_of(tracked);
    retire(tracked);
    tracked = parent;
  }
  guarded_unlock(&registry.shard.lock.plain);
}

static struct live_block describe(struct tracked_block *tracked) {
  return (struct live_block){.context = tracked->stats->context,
                             .address = tracked->block.address,
                             .bytes = tracked->block.bytes,
                             .is_handle = tracked->block.traits & BLOCK_HANDLE,
                             .held_handle = &tracked->block.held_handle,
                             .owner_data = tracked->block.owner_data,
                             .leak_state = &tracked->leak_state,
                             .born = tracked->born,
                             .device_accesses = tracked->device_accesses};
}

void blocks_visit_with_counts(block_visitor visit, void *data) {
  blocks_lock();
  struct tracked_block *tracked;
  TAILQ_FOREACH (tracked, &registry.by_age, by_age) {
    if (is_stand_in(tracked))
      continue;
    struct live_block block = describe(tracked);
    block.accesses = host_accesses(tracked);
    visit(&block, data);
  }
  blocks_unlock();
}

static bool may_leak(const struct tracked_block *tracked) {
  return !is_stand_in(tracked) && !tracked->pool_hash && prof_is_allocated(tracked->block.space);
}

void blocks_visit_open_locked(block_visitor visit, void *data) {
  struct tracked_block *tracked;
  TAILQ_FOREACH (tracked, &registry.by_age, by_age) {
    if (!tracked->is_open || !may_leak(tracked))
      continue;
    struct live_block block = describe(tracked);
    visit(&block, data);
  }
}

void blocks_lock(void) {
  lock_take(&registry.shard.lock.plain);
}

void blocks_unlock(void) {
  lock_drop(&registry.shard.lock.plain);
}

bool blocks_find_locked(uintptr_t address, struct live_block *block) {
  struct tracked_block *tracked = registry_find(address);
  if (!tracked || !may_leak(tracked))
    return false;
  *block = describe(tracked);
  return true;
}

static void count_in(struct range_node *set, uintptr_t start, uintptr_t end, access_counter count,
                     const void *data) {
  struct tracked_block *tracked = tracked_block_in(set, start, end);
  if (!tracked)
    return;
  count_in(tracked->range.left, start, tracked->range.start, count, data);
  count_in(tracked->children, start, end, count, data);
  if (counts_host(tracked)) {
    struct live_block block = describe(tracked);
    tracked->detail_accesses += count(&block, data);
  }
  count_in(tracked->range.right, tracked->range.end, end, count, data);
}

struct count_request {
  uintptr_t start, end;
  access_counter count;
  const void *data;
};

static void count_in_all(void *argument) {
  const struct count_request *request = argument;
  count_in(registry.outermost, request->start, request->end, request->count, request->data);
}

void blocks_count_accesses(uintptr_t start, uintptr_t end, access_counter count, const void *data) {
  if (guard_is_held())
    return;
  fork_check();
  guarded_call_abandonable(&registry.shard.lock.plain, count_in_all,
                           &(struct count_request){start, end, count, data});
}
