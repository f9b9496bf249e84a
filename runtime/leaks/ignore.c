// Marks blocks as no leaks, and keeps the roots that the program adds.
#include "leaks/ignore.h"

#include "base/fork.h"
#include "base/reentrancy.h"
#include "blocks/registry.h"

struct root {
  uintptr_t start;
  uint64_t bytes;
};

static struct array added_roots; // The registry's lock guards it.
static THREAD_LOCAL unsigned ignoring_depth;

static void lock(void) {
  fork_check();
  guard_enter();
  blocks_lock();
}

static void unlock(void) {
  blocks_unlock();
  guard_leave();
}

void leaks_ignore_block(uintptr_t address) {
  if (guard_is_held())
    return;
  struct live_block block;
  lock();
  if (heap_find(address, &block) || blocks_find_locked(address, &block))
    *block.leak_state = IGNORED;
  unlock();
}

void leaks_begin_ignoring(void) {
  ignoring_depth++;
  reentrancy.new_leak_state = IGNORED;
}

void leaks_end_ignoring(void) {
  if (ignoring_depth)
    ignoring_depth--;
  if (!ignoring_depth)
    reentrancy.new_leak_state = UNREACHED;
}

void leaks_add_root(uintptr_t start, uint64_t bytes) {
  lock();
  struct root *root = array_grow(&added_roots, sizeof *root, 1);
  if (root)
    *root = (struct root){start, bytes};
  unlock();
}

void leaks_remove_root(uintptr_t start, uint64_t bytes) {
  lock();
  struct root *roots = added_roots.items;
  for (size_t i = 0; i < added_roots.count; i++) {
    if (roots[i].start == start && roots[i].bytes == bytes) {
      roots[i] = roots[--added_roots.count];
      break;
    }
  }
  unlock();
}

void leaks_scan_added_roots(words_visitor visit) {
  const struct root *roots = added_roots.items;
  for (size_t i = 0; i < added_roots.count; i++)
    roots_scan_range(roots[i].start, roots[i].start + roots[i].bytes, false, visit);
}
