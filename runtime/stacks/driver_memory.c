// Remembers drivers' modules and mappings.
#include "stacks/driver_memory.h"

#include "base/range_set.h"
#include "base/reentrancy.h"
#include "stacks/modules.h"

#include <link.h>
#include <string.h>

static struct {
  struct lock lock;
  struct table driver_modules, user_modules;
  struct range *mappings;
} owners;

void owners_note_driver_code(uintptr_t address) {
  static THREAD_LOCAL uintptr_t last_key;
  uintptr_t key = module_key(address);
  if (!key || key == last_key || guard_is_held())
    return;
  last_key = key;
  guarded_lock(&owners.lock);
  table_put(&owners.driver_modules, key, &owners);
  guarded_unlock(&owners.lock);
}

void owners_note_user_code(const struct stack *stack) {
  guarded_lock(&owners.lock);
  for (size_t i = 0; i < stack->depth; i++)
    if (module_key(stack->returns[i] - 1))
      table_put(&owners.user_modules, module_key(stack->returns[i] - 1), &owners);
  guarded_unlock(&owners.lock);
}

static void add_mapping(uintptr_t start, uintptr_t end) {
  struct range *range = start < end ? internal_alloc(sizeof *range) : NULL;
  if (!range)
    return;
  *range = (struct range){.start = start, .end = end};
  ranges_insert(&owners.mappings, range);
}

void owners_note_mapping(uintptr_t start, size_t bytes, bool is_drivers) {
  if (guard_is_held() || (!is_drivers && !owners.mappings))
    return;
  uintptr_t end = start + bytes;
  guarded_lock(&owners.lock);
  for (struct range *old; (old = ranges_find(owners.mappings, start, end));) {
    ranges_remove(&owners.mappings, old);
    add_mapping(old->start, start);
    add_mapping(end, old->end);
    internal_free(old, sizeof *old);
  }
  if (is_drivers)
    add_mapping(start, end);
  guarded_unlock(&owners.lock);
}

void owners_stop(void) {
  lock_take(&owners.lock);
}

void owners_resume(void) {
  lock_drop(&owners.lock);
}

bool is_driver_memory(uintptr_t address, uintptr_t *end) {
  struct dl_find_object object;
  if (_dl_find_object((void *)address, &object) == 0) {
    uintptr_t key = (uintptr_t)object.dlfo_link_map;
    *end = min_u64(*end, round_up((uintptr_t)object.dlfo_map_end, PAGE_BYTES));
    return object.dlfo_link_map->l_name[0] && table_get(&owners.driver_modules, key) &&
           !table_get(&owners.user_modules, key);
  }
  struct range *range = ranges_find(owners.mappings, address, address + 1);
  if (range) {
    *end = min_u64(*end, range->end);
    return true;
  }
  while ((range = ranges_find(owners.mappings, address, *end)))
    *end = range->start;
  return false;
}

void owners_after_fork(void) {
  memset(&owners, 0, sizeof owners);
}
