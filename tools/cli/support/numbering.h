// Gives pointers consecutive numbers, for the tables of frames and strings in file formats.
#pragma once

#include <glib.h>

struct numbering {
  GHashTable *numbers;
  GPtrArray *items; // In order of first use.
};

static inline struct numbering numbering_new(void) {
  return (struct numbering){g_hash_table_new(NULL, NULL), g_ptr_array_new()};
}

static inline void numbering_clear(struct numbering *numbering) {
  g_hash_table_unref(numbering->numbers);
  g_ptr_array_unref(numbering->items);
}

// Returns the item's number, counted from 1. A new item gets the next one.
static inline unsigned number_of(struct numbering *numbering, const void *item) {
  unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbering->numbers, item));
  if (number)
    return number;
  g_ptr_array_add(numbering->items, (void *)item);
  g_hash_table_insert(numbering->numbers, (void *)item, GUINT_TO_POINTER(numbering->items->len));
  return numbering->items->len;
}
