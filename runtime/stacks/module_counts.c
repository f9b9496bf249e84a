// Keeps an address in each module beside its count, to tell later whether it is still loaded.
#include "stacks/module_counts.h"

#include "stacks/modules.h"

struct module_count {
  uintptr_t key, address;
  size_t count;
  LIST_ENTRY(module_count) link;
};

void module_counts_add(struct module_counts *counts, uintptr_t address) {
  uintptr_t key = module_key(address);
  if (!key)
    return;
  struct module_count *module = hash_table_get(&counts->by_key, key);
  if (module) {
    module->count++;
    return;
  }
  module = internal_alloc(sizeof *module);
  if (!module || !hash_table_put(&counts->by_key, key, module)) {
    internal_free(module, sizeof *module);
    return;
  }
  *module = (struct module_count){.key = key, .address = address, .count = 1};
  LIST_INSERT_HEAD(&counts->all, module, link);
}

size_t module_counts_get(const struct module_counts *counts, uintptr_t key) {
  const struct module_count *module = hash_table_get(&counts->by_key, key);
  return module ? module->count : 0;
}

void module_counts_forget_unloaded(struct module_counts *counts) {
  for (struct module_count *module = LIST_FIRST(&counts->all), *next; module; module = next) {
    next = LIST_NEXT(module, link);
    if (module_key(module->address) == module->key)
      continue;
    LIST_REMOVE(module, link);
    hash_table_remove(&counts->by_key, module->key);
    internal_free(module, sizeof *module);
  }
}
