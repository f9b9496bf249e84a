// Sorts the live blocks into Memcheck's four kinds.
//
// A block is reachable if a chain of pointers to blocks' starts leads to it from a root, and
// possibly lost if some chain needs a pointer into a block's middle. Of the rest, those that
// another lost block points to are indirectly lost.
#include "leaks/scan.h"

#include "base/address_space.h"
#include "base/log.h"
#include "blocks/registry.h"
#include "profile/record_queue.h"
#include "stacks/driver_memory.h"
#include "stacks/modules.h"
#include "stacks/sanitizer_common.h"

#include <sys/stat.h>

enum state { UNREACHED, INDIRECT, POSSIBLE, REACHABLE };
enum { SPARSE_BYTES = 1 << 20 };

struct pending {
  uintptr_t address;
  uint64_t bytes;
  uint8_t state;
  bool made_by_driver;
};

static struct {
  bool is_done, has_failed;
  struct array pending, threads;
  struct array first_lost;   // A live_block for each context id.
  uintptr_t lowest, highest; // Of the blocks outside the host heap.
  enum state giving;         // What a pointer to a block's start makes of it.
  const uint8_t *leader;     // The state of the lost block whose dependants are being marked.
} scan;

static bool is_vtable_pointer(uintptr_t word) {
  return word % WORD_BYTES == 0 && module_key(word);
}

// The pointers into a block that C++ and some allocators hand out in place of its start.
static bool stands_for_start(const struct live_block *block, uint64_t offset) {
  if (!in_heap_zones(block->address) || offset % WORD_BYTES || offset + WORD_BYTES > block->bytes)
    return false;
  const uintptr_t *words = (const uintptr_t *)block->address;
  uint64_t rest = block->bytes - offset;
  bool follows_array_count = offset == WORD_BYTES && words[0] && rest % words[0] == 0;
  bool is_thread_storage_table =
      offset == 2 * WORD_BYTES && (words[0] + 2) * 2 * WORD_BYTES == block->bytes;
  bool is_shared_string = offset == 3 * WORD_BYTES && words[0] <= words[1] && words[1] + 1 == rest;
  if (follows_array_count || is_thread_storage_table || is_shared_string)
    return true;
  // A pointer to the second base class of an object.
  return is_vtable_pointer(words[0]) && is_vtable_pointer(words[offset / WORD_BYTES]);
}

static void push(const struct live_block *block) {
  if (block->is_handle || block->bytes < WORD_BYTES)
    return;
  struct pending *pending = array_grow(&scan.pending, sizeof *pending, 1);
  if (pending)
    *pending = (struct pending){block->address, block->bytes, *block->leak_state,
                                block->context && block->context->made_by_driver};
  scan.has_failed |= !pending;
}

static void reach(const struct live_block *block, uintptr_t pointer) {
  enum state state = scan.giving;
  if (*block->leak_state >= state || block->leak_state == scan.leader)
    return;
  if (state == REACHABLE && pointer != block->address &&
      !stands_for_start(block, pointer - block->address))
    state = POSSIBLE;
  if (*block->leak_state >= state)
    return;
  *block->leak_state = state;
  push(block);
}

static void visit_words(const uintptr_t *words, size_t count, bool made_by_driver) {
  for (size_t i = 0; i < count; i++) {
    uintptr_t word = words[i];
    struct live_block block;
    if (in_heap_zones(word) && heap_find(word, &block))
      reach(&block, word);
    if (!made_by_driver && word >= scan.lowest && word <= scan.highest &&
        blocks_find_locked(word, &block))
      reach(&block, word);
  }
}

static void drain(void) {
  while (scan.pending.count) {
    scan.pending.count--;
    struct pending next = ((struct pending *)scan.pending.items)[scan.pending.count];
    scan.giving = next.state == UNREACHED ? INDIRECT : next.state;
    // The program may have protected whole pages of a block.
    bool is_plain =
        next.bytes < PAGE_BYTES || (next.address % PAGE_BYTES && next.bytes < SPARSE_BYTES &&
                                    roots_in_one_mapping(next.address, next.address + next.bytes));
    if (in_heap_zones(next.address) && is_plain)
      visit_words((const uintptr_t *)next.address, next.bytes / WORD_BYTES, next.made_by_driver);
    else
      roots_scan_range(next.address, next.address + next.bytes, next.made_by_driver, visit_words);
  }
}

static void widen_bounds(const struct live_block *block, void *unused) {
  (void)unused;
  scan.lowest = min_u64(scan.lowest, block->address);
  scan.highest = max_u64(scan.highest, block->address + block->bytes);
}

static void reach_if_made_by_loader(const struct live_block *block, void *unused) {
  (void)unused;
  if (block->context && block->context->made_by_loader)
    reach(block, block->address);
}

static void mark_dependants(const struct live_block *block, void *unused) {
  (void)unused;
  if (*block->leak_state != UNREACHED || !block->context)
    return;
  scan.leader = block->leak_state;
  push(block);
  drain();
}

static void add_to_context(const struct live_block *block, void *unused) {
  static const enum prof_leak_kind kinds[] = {[UNREACHED] = PROF_DEFINITELY,
                                              [INDIRECT] = PROF_INDIRECTLY,
                                              [POSSIBLE] = PROF_POSSIBLY,
                                              [REACHABLE] = PROF_REACHABLE};
  (void)unused;
  struct context *context = block->context;
  if (!context)
    return;
  if (!context->leaks)
    context->leaks = internal_alloc(sizeof *context->leaks);
  if (!context->leaks) {
    scan.has_failed = true;
    return;
  }
  context->leaks->blocks[kinds[*block->leak_state]]++;
  context->leaks->bytes[kinds[*block->leak_state]] += block->bytes;
}

static void walk_all(block_visitor visit) {
  heap_visit_locked(visit, NULL);
  blocks_visit_open_locked(visit, NULL);
}

static void note_if_first_lost(const struct live_block *block, void *unused) {
  (void)unused;
  if (*block->leak_state != UNREACHED || !block->context)
    return;
  size_t id = block->context->id, count = scan.first_lost.count;
  if (id >= count && !array_grow(&scan.first_lost, sizeof *block, id + 1 - count))
    return;
  struct live_block *first = (struct live_block *)scan.first_lost.items + id;
  if (!first->context)
    *first = *block;
}

// Of a lost cycle, the block that is met first is the definitely lost one. Going by the age of the
// contexts makes that the oldest, as a rule its owner, which is also the one that Memcheck picks.
static void mark_lost(void) {
  walk_all(note_if_first_lost);
  const struct live_block *firsts = scan.first_lost.items;
  for (size_t id = 0; id < scan.first_lost.count; id++)
    if (firsts[id].context)
      mark_dependants(&firsts[id], NULL);
  walk_all(mark_dependants);
}

// No other thread may be running.
static void classify(void) {
  scan.has_failed = !roots_open();
  scan.lowest = UINTPTR_MAX;
  blocks_visit_open_locked(widen_bounds, NULL);
  scan.giving = REACHABLE;
  roots_scan(scan.threads.items, scan.threads.count, visit_words);
  heap_visit_locked(reach_if_made_by_loader, NULL);
  drain();
  mark_lost();
  walk_all(add_to_context);
  roots_close();
  scan.is_done = true;
}

static bool has_other_threads(void) {
  // The folder has a link for each thread, beside "." and "..".
  struct stat tasks;
  return !__libc_single_threaded && (stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3);
}

void leaks_scan(const struct thread_roots *caller) {
  struct thread_roots *own = array_grow(&scan.threads, sizeof *own, 1);
  if (!own)
    return;
  *own = *caller;
  heaps_lock_all();
  blocks_lock();
  driver_memory_lock();
  if (has_other_threads())
    sanitizer_stop_the_world(&scan.threads, classify);
  else
    classify();
  driver_memory_unlock();
  blocks_unlock();
  heaps_unlock_all();

  if (!scan.is_done)
    log_note("no leak scan: threads were running at exit and ptrace could not stop them; "
             "run without a debugger, allow ptrace, or raise `ulimit -v`");
  else if (scan.has_failed)
    log_note("no leak scan: it needs /proc, a free descriptor and some memory");
  for (struct context *context = first_context(); context && leaks_scanned();
       context = context->next) {
    if (!context->leaks)
      continue;
    context->leaks->context = context->id;
    profile_add(&(struct prof_record){PROF_LEAKS, PROF_FIELDS(*context->leaks)});
  }
}

bool leaks_scanned(void) {
  return scan.is_done && !scan.has_failed;
}
