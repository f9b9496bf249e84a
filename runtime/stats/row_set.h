// The rows of a record, found by key while they are summed. All zeros is an empty one.
#pragma once

#include "base/array.h"
#include "base/hash_table.h"

struct row_set {
  struct array rows;
  struct hash_table numbers; // Each row's index plus 1.
};

// The row with this key, which is zero if it is new. It lasts until the next call. NULL when there
// is no memory.
static inline void *row_set_find(struct row_set *set, uint64_t key, size_t row_bytes) {
  uint64_t number = (uintptr_t)hash_table_get(&set->numbers, key | 1);
  if (number)
    return (char *)set->rows.items + (number - 1) * row_bytes;
  void *row = array_grow(&set->rows, row_bytes, 1);
  return row && hash_table_put(&set->numbers, key | 1, (void *)set->rows.count) ? row : NULL;
}

static inline void row_set_release(struct row_set *set) {
  array_release(&set->rows);
  hash_table_release(&set->numbers);
}
