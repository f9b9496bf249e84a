// The steps that change a hash table.
#include "base/hash_table.h"

static bool grow(struct hash_table *table) {
  size_t capacity = table->entries ? 2 * (table->mask + 1) : 64;
  struct hash_table grown = {internal_alloc(capacity * sizeof *grown.entries), table->count,
                             capacity - 1};
  if (!grown.entries)
    return false;
  for (size_t i = 0; table->entries && i <= table->mask; i++)
    if (table->entries[i].key)
      *hash_table_probe(&grown, table->entries[i].key) = table->entries[i];
  hash_table_release(table);
  *table = grown;
  return true;
}

bool hash_table_put(struct hash_table *table, uint64_t key, void *value) {
  bool is_full = !table->entries || 3 * table->count >= 2 * table->mask;
  if (is_full && !hash_table_get(table, key) && !grow(table))
    return false;
  struct hash_table_entry *entry = hash_table_probe(table, key);
  table->count += !entry->key;
  *entry = (struct hash_table_entry){key, value};
  return true;
}

void hash_table_remove(struct hash_table *table, uint64_t key) {
  if (!hash_table_get(table, key))
    return;
  // Entries that probed past the hole move back into it.
  size_t hole = hash_table_probe(table, key) - table->entries, mask = table->mask;
  for (size_t at = (hole + 1) & mask; table->entries[at].key; at = (at + 1) & mask) {
    if (((at - hash_table_home(table, table->entries[at].key)) & mask) >= ((at - hole) & mask)) {
      table->entries[hole] = table->entries[at];
      hole = at;
    }
  }
  table->entries[hole] = (struct hash_table_entry){0};
  table->count--;
}

void hash_table_release(struct hash_table *table) {
  internal_free(table->entries, (table->mask + 1) * sizeof *table->entries);
  *table = (struct hash_table){0};
}
