// A hash table from non-zero keys to non-NULL values, with linear probing. All zeros is an empty
// one. The caller locks. A hash that serves as a key has its lowest bit set, to keep it from 0.
#pragma once

#include "base/hash.h"
#include "base/internal_alloc.h"

struct hash_table_entry {
  uint64_t key;
  void *value;
};

struct hash_table {
  struct hash_table_entry *entries;
  size_t count, mask;
};

// Where the search for `key` starts.
ALWAYS_INLINE size_t hash_table_home(const struct hash_table *table, uint64_t key) {
  return hash_step(0, key) & table->mask;
}

// The entry with `key`, or the empty one where it would go. The table must have entries.
ALWAYS_INLINE struct hash_table_entry *hash_table_probe(const struct hash_table *table,
                                                        uint64_t key) {
  size_t at = hash_table_home(table, key);
  while (table->entries[at].key != key && table->entries[at].key)
    at = (at + 1) & table->mask;
  return &table->entries[at];
}

ALWAYS_INLINE void *hash_table_get(const struct hash_table *table, uint64_t key) {
  return LIKELY(table->entries) ? hash_table_probe(table, key)->value : NULL;
}

// Returns false when there is no memory.
bool hash_table_put(struct hash_table *table, uint64_t key, void *value);
void hash_table_remove(struct hash_table *table, uint64_t key);
void hash_table_release(struct hash_table *table);
