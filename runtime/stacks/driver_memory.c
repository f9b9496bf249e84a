// Remembers drivers' modules and mappings.
#include "stacks/driver_memory.h"

#include "base/fork.h"
#include "base/hash_table.h"
#include "base/range_set.h"
#include "base/reentrancy.h"
#include "stacks/module_counts.h"
#include "stacks/modules.h"

#include <link.h>

static struct {
  struct lock lock;
  struct module_counts driver_modules, user_modules;
  struct range_node *mappings;
  _Atomic uint64_t dlclose_count;
} owners;
CLEAR_IN_CHILD(owners);

void driver_memory_note_driver_code(uintptr_t address) {
  // A driver allocates often, and mostly from the module that this thread noted last.
  static THREAD_LOCAL uint64_t last_noted;
  uint64_t noted = hash_step(module_key(address), owners.dlclose_count);
  if (noted == last_noted || guard_is_held())
    return;
  last_noted = noted;
  guarded_lock(&owners.lock);
  module_counts_add(&owners.driver_modules, address);
  guarded_unlock(&owners.lock);
}

void driver_memory_note_user_code(const struct stack *stack) {
  guarded_lock(&owners.lock);
  for (size_t i = 0; i < stack->depth; i++)
    module_counts_add(&owners.user_modules, stack->returns[i] - 1);
  guarded_unlock(&owners.lock);
}

void driver_memory_forget_unloaded(void) {
  guarded_lock(&owners.lock);
  module_counts_forget_unloaded(&owners.driver_modules);
  module_counts_forget_unloaded(&owners.user_modules);
  owners.dlclose_count++;
  guarded_unlock(&owners.lock);
}

static void add_mapping(uintptr_t start, uintptr_t end) {
  struct range_node *range = start < end ? internal_alloc(sizeof *range) : NULL;
  if (!range)
    return;
  *range = (struct range_node){.start = start, .end = end};
  range_set_insert(&owners.mappings, range);
}

void driver_memory_note_mapping(uintptr_t start, size_t bytes, bool made_by_driver) {
  if (guard_is_held() || (!made_by_driver && !owners.mappings))
    return;
  uintptr_t end = start + bytes;
  guarded_lock(&owners.lock);
  for (;;) {
    struct range_node *old = range_set_find(owners.mappings, start, end);
    if (!old)
      break;
    range_set_remove(&owners.mappings, old);
    add_mapping(old->start, start);
    add_mapping(end, old->end);
    internal_free(old, sizeof *old);
  }
  if (made_by_driver)
    add_mapping(start, end);
  guarded_unlock(&owners.lock);
}

void driver_memory_lock(void) {
  lock_take(&owners.lock);
}

void driver_memory_unlock(void) {
  lock_drop(&owners.lock);
}

bool is_driver_memory(uintptr_t address, uintptr_t *end) {
  struct dl_find_object object;
  if (_dl_find_object((void *)address, &object) == 0) {
    uintptr_t key = (uintptr_t)object.dlfo_link_map;
    *end = min_u64(*end, round_up((uintptr_t)object.dlfo_map_end, PAGE_BYTES));
    return object.dlfo_link_map->l_name[0] && module_counts_get(&owners.driver_modules, key) &&
           !module_counts_get(&owners.user_modules, key);
  }
  struct range_node *range = range_set_find(owners.mappings, address, address + 1);
  if (range) {
    *end = min_u64(*end, range->end);
    return true;
  }
  for (;;) {
    const struct range_node *later = range_set_find(owners.mappings, address, *end);
    if (!later)
      return false;
    *end = later->start;
  }
}
