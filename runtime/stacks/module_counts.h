// A count for each loaded module. All zeros is an empty table. The caller locks.
#pragma once

#include "base/hash_table.h"

#include <sys/queue.h>

struct module_counts {
  struct hash_table by_key; // By module_key.
  LIST_HEAD(, module_count) all;
};

// Adds 1 for the module that holds `address`, if one does.
void module_counts_add(struct module_counts *counts, uintptr_t address);
size_t module_counts_get(const struct module_counts *counts, uintptr_t key);

// Call it after dlclose: the next library that is loaded may get the key of one that is gone.
void module_counts_forget_unloaded(struct module_counts *counts);
