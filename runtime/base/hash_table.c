// The growing array and the hash table of base.h.
#include "base/base.h"

#include <string.h>

void *array_grow(struct array *array, size_t item_bytes, size_t count) {
  size_t used = array->count * item_bytes, needed = used + count * item_bytes;
  if (needed > array->capacity_bytes || !array->items) {
    size_t capacity = max_u64(array->capacity_bytes, 256);
    while (capacity < needed)
      capacity *= 2;
    void *items = internal_alloc(capacity);
    if (!items)
      return NULL;
    if (array->items)
      memcpy(items, array->items, used);
    internal_free(array->items, array->capacity_bytes);
    array->items = items;
    array->capacity_bytes = capacity;
  }
  array->count += count;
  return memset((char *)array->items + used, 0, count * item_bytes);
}

void array_release(struct array *array) {
  internal_free(array->items, array->capacity_bytes);
  *array = (struct array){0};
}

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
  if ((!table->entries || 3 * table->count >= 2 * table->mask) && !grow(table))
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
