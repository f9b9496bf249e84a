// Sorts the live blocks into Memcheck's four kinds.
//
// A block is reachable if a chain of pointers to blocks' starts leads to it from a root, and
// possibly lost if some chain needs a pointer into a block's middle. Of the rest, those that
// another lost block points to are indirectly lost.
#include "leaks/scan.h"

#include "base/address_space.h"
#include "base/fork.h"
#include "base/log.h"
#include "blocks/registry.h"
#include "heap/chunk.h"
#include "leaks/ignore.h"
#include "leaks/kernel_roots.h"
#include "leaks/links.h"
#include "profile/record_queue.h"
#include "stacks/driver_memory.h"
#include "stacks/modules.h"
#include "stacks/sanitizer_common.h"

#include <sys/stat.h>

enum { SPARSE_BYTES = 1 << 20 };

struct pending {
  uintptr_t address;
  uint64_t bytes, context_id;
  uint8_t state;
  bool made_by_driver, is_handle;
};

static struct {
  bool is_done, has_failed;
  struct array pending, threads;
  struct array first_lost;       // A live_block for each context id.
  uintptr_t lowest, highest;     // Of the blocks outside the host heap.
  enum leak_state giving;        // What a pointer to a block's start makes of it.
  const uint8_t *leader;         // The state of the lost block whose dependants are being marked.
  uint64_t leader_id, parent_id; // The contexts of that block, and of the one being read.
  block_visitor use_result;
  void *data;
} scan;

static struct {
  bool has_run, has_failed;
} final_scan;
CLEAR_IN_CHILD(final_scan);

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
  if (block->is_handle ? !*block->held_handle : block->bytes < WORD_BYTES)
    return;
  struct pending *pending = array_grow(&scan.pending, sizeof *pending, 1);
  if (pending)
    *pending = (struct pending){block->is_handle ? *block->held_handle : block->address,
                                block->bytes,
                                block->context ? block->context->id : 0,
                                min_u64(*block->leak_state, REACHABLE),
                                block->context && block->context->made_by_driver,
                                block->is_handle};
  scan.has_failed |= !pending;
}

static void reach(const struct live_block *block, uintptr_t pointer) {
  enum leak_state state = scan.giving;
  if (*block->leak_state >= state || block->leak_state == scan.leader)
    return;
  if (state == REACHABLE && pointer != block->address &&
      !stands_for_start(block, pointer - block->address))
    state = POSSIBLE;
  if (*block->leak_state >= state)
    return;
  *block->leak_state = state;
  if (state == INDIRECT && block->context)
    scan.has_failed |=
        !leak_links_add(block, scan.parent_id ? scan.parent_id : scan.leader_id, scan.leader_id);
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
    scan.parent_id = next.context_id;
    // The program may have protected whole pages of a block.
    bool is_plain =
        next.bytes < PAGE_BYTES || (next.address % PAGE_BYTES && next.bytes < SPARSE_BYTES &&
                                    roots_in_one_mapping(next.address, next.address + next.bytes));
    if (next.is_handle)
      visit_words(&next.address, 1, false);
    else if (in_heap_zones(next.address) && is_plain)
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

static void reach_if_root(const struct live_block *block, void *unused) {
  (void)unused;
  if (*block->leak_state == IGNORED)
    push(block);
  else if (block->context && block->context->made_by_loader)
    reach(block, block->address);
}

static void mark_dependants(const struct live_block *block, void *unused) {
  (void)unused;
  if (*block->leak_state != UNREACHED || !block->context)
    return;
  scan.leader = block->leak_state;
  scan.leader_id = block->context->id;
  push(block);
  drain();
}

static void add_to_context(const struct live_block *block, void *unused) {
  static const enum prof_leak_kind kinds[] = {[UNREACHED] = PROF_DEFINITELY,
                                              [INDIRECT] = PROF_INDIRECTLY,
                                              [POSSIBLE] = PROF_POSSIBLY,
                                              [REACHABLE] = PROF_REACHABLE,
                                              [IGNORED] = PROF_REACHABLE};
  (void)unused;
  struct context *context = block->context;
  if (!context)
    return;
  struct context_extras *extras = context_extras(context);
  if (extras && !extras->leaks)
    extras->leaks = internal_alloc(sizeof *extras->leaks);
  if (!extras || !extras->leaks) {
    scan.has_failed = true;
    return;
  }
  extras->leaks->blocks[kinds[*block->leak_state]]++;
  extras->leaks->bytes[kinds[*block->leak_state]] += block->bytes;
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

static void use_and_reset(const struct live_block *block, void *unused) {
  (void)unused;
  scan.use_result(block, scan.data);
  if (*block->leak_state != IGNORED)
    *block->leak_state = UNREACHED;
}

static void note_if_unreached(const struct live_block *block, void *any) {
  *(bool *)any |= *block->leak_state < REACHABLE && block->context;
}

static bool has_unreached_blocks(void) {
  bool any = false;
  heap_visit_locked(note_if_unreached, &any);
  blocks_visit_open_locked(note_if_unreached, &any);
  return any;
}

// No other thread may be running.
static void classify(void) {
  scan.has_failed = !roots_open();
  scan.lowest = UINTPTR_MAX;
  blocks_visit_open_locked(widen_bounds, NULL);
  scan.giving = REACHABLE;
  roots_scan(scan.threads.items, scan.threads.count, visit_words);
  kernel_roots_scan(visit_words);
  leaks_scan_added_roots(visit_words);
  walk_all(reach_if_root);
  drain();
  if (chunk_generation && has_unreached_blocks()) { // A parent's heap may be large.
    scan.giving = REACHABLE;
    roots_scan_inherited(visit_words);
    drain();
  }
  mark_lost();
  walk_all(use_and_reset);
  roots_close();
  scan.is_done = true;
}

static bool has_other_threads(void) {
  // The folder has a link for each thread, beside "." and "..".
  struct stat tasks;
  return !__libc_single_threaded && (stat("/proc/self/task", &tasks) != 0 || tasks.st_nlink > 3);
}

// Gives each live block to `use_result`, in the state that the scan left it. False if it failed.
static bool run_scan(uintptr_t stack_pointer, block_visitor use_result, void *data) {
  scan = (__typeof__(scan)){.use_result = use_result, .data = data};
  leak_links_clear();
  struct thread_roots *own = array_grow(&scan.threads, sizeof *own, 1);
  if (!own)
    return false;
  // A thread's roots start a red zone below its stack pointer, where this one has nothing.
  own->stack_pointer = stack_pointer + RED_ZONE_BYTES;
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
  array_release(&scan.threads);
  array_release(&scan.pending);
  array_release(&scan.first_lost);

  if (!scan.is_done)
    log_note("no leak scan: threads were running and ptrace could not stop them; "
             "run without a debugger, allow ptrace, or raise `ulimit -v`");
  else if (scan.has_failed)
    log_note("no leak scan: it needs /proc, a free descriptor and some memory");
  return scan.is_done && !scan.has_failed;
}

void leaks_scan(uintptr_t stack_pointer) {
  if (final_scan.has_run || final_scan.has_failed)
    return;
  final_scan.has_run = true;
  final_scan.has_failed = !run_scan(stack_pointer, add_to_context, NULL);
  if (final_scan.has_failed)
    return;
  FOR_EACH_CONTEXT (context) {
    if (!context->extras->leaks)
      continue;
    context->extras->leaks->context = context->id;
    profile_add(&(struct prof_record){PROF_LEAKS, PROF_FIELDS(*context->extras->leaks)});
  }
  leak_links_write();
}

bool leaks_scanned(void) {
  return final_scan.has_run && !final_scan.has_failed;
}

static void note_if_lost(const struct live_block *block, void *has_leaks) {
  if (*block->leak_state <= INDIRECT && block->context && !block->context->made_by_driver)
    *(bool *)has_leaks = true;
}

bool leaks_exist(uintptr_t stack_pointer) {
  bool has_leaks = false;
  return run_scan(stack_pointer, note_if_lost, &has_leaks) && has_leaks;
}

struct doom {
  block_filter is_doomed;
  void *data;
};

static void add_if_doomed(const struct live_block *block, void *data) {
  const struct doom *doom = data;
  if (*block->leak_state <= INDIRECT && doom->is_doomed(block, doom->data))
    add_to_context(block, NULL);
}

// Without this scan the last one would miss leaks, so it fails too.
void leaks_scan_doomed(uintptr_t stack_pointer, block_filter is_doomed, void *data) {
  if (!final_scan.has_run)
    final_scan.has_failed |=
        !run_scan(stack_pointer, add_if_doomed, &(struct doom){is_doomed, data});
}
