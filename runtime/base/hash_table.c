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

static bool grow(struct table *table) {
  size_t capacity = table->entries ? 2 * (table->mask + 1) : 64;
  struct table grown = {internal_alloc(capacity * sizeof *grown.entries), table->count,
                        capacity - 1};
  if (!grown.entries)
    return false;
  for (size_t i = 0; table->entries && i <= table->mask; i++)
    if (table->entries[i].key)
      *table_probe(&grown, table->entries[i].key) = table->entries[i];
  table_release(table);
  *table = grown;
  return true;
}

bool table_put(struct table *table, uint64_t key, void *value) {
  if ((!table->entries || 3 * table->count >= 2 * table->mask) && !grow(table))
    return false;
  struct table_entry *entry = table_probe(table, key);
  table->count += !entry->key;
  *entry = (struct table_entry){key, value};
  return true;
}

void table_remove(struct table *table, uint64_t key) {
  if (!table_get(table, key))
    return;
  // Entries that probed past the hole move back into it.
  size_t hole = table_probe(table, key) - table->entries, mask = table->mask;
  for (size_t at = (hole + 1) & mask; table->entries[at].key; at = (at + 1) & mask) {
    if (((at - table_home(table, table->entries[at].key)) & mask) >= ((at - hole) & mask)) {
      table->entries[hole] = table->entries[at];
      hole = at;
    }
  }
  table->entries[hole] = (struct table_entry){0};
  table->count--;
}

void table_release(struct table *table) {
  internal_free(table->entries, (table->mask + 1) * sizeof *table->entries);
  *table = (struct table){0};
}
